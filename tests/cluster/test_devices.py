import contextlib
import os

import pyarrow.parquet as pq
import pytest
import torch
import toy

from simp_core import SimpError
from simp_core.cluster import devices, waiting, workers
from simp_core.cluster.devices import DeviceError, OnDevice, take_up_device
from simp_core.cluster.workers import Allocation, plan_workers
from simp_core.corpus.isolation import MOST_ATTEMPTS, Isolator
from simp_core.results import Status

FAULTS = [
    torch.AcceleratorError("CUDA error: device-side assert triggered\nCompile with TORCH_USE_CUDA_DSA."),
    RuntimeError("CUDA error: CUBLAS_STATUS_EXECUTION_FAILED when calling `cublasSgemm`"),
    RuntimeError("cuDNN error: CUDNN_STATUS_INTERNAL_ERROR"),
    torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB."),
]
SENTENCES = toy.numbered(range(8))


class Failing(toy.Substituter):
    def __init__(self, error, when=lambda sentences: SENTENCES[3] in sentences):
        super().__init__()
        self.error, self.when = error, when

    def rewrite(self, sentences):
        if self.when(sentences):
            raise self.error
        return super().rewrite(sentences)


def attempt(journal, rewriter):
    results = Isolator(str(journal), "shard").rewrite(OnDevice(lambda: rewriter), SENTENCES)
    return [result.status for result in results]


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: str(fault)[:18])
def test_no_number_of_cuda_faults_is_blamed_on_a_sentence(tmp_path, fault):
    for _ in range(6):
        with pytest.raises(DeviceError):
            attempt(tmp_path / "journal", Failing(fault))
    assert attempt(tmp_path / "journal", toy.Substituter()) == [Status.SIMPLIFIED] * 8


def test_a_gpu_that_fails_for_ever_stops_the_run_and_is_named(tmp_path):
    for _ in range(MOST_ATTEMPTS):
        with pytest.raises(DeviceError):
            attempt(tmp_path / "journal", Failing(FAULTS[0]))
    with pytest.raises(SimpError, match=r"CUDA error: device-side assert triggered$") as raised:
        attempt(tmp_path / "journal", Failing(FAULTS[0]))
    assert not isinstance(raised.value, DeviceError)


def test_a_batch_too_large_for_the_gpu_is_halved_and_another_error_is_the_sentences(tmp_path):
    assert (
        attempt(tmp_path / "a", Failing(FAULTS[-1], lambda batch: len(batch) > 2)) == [Status.SIMPLIFIED] * 8
    )
    assert attempt(tmp_path / "b", Failing(RuntimeError("index out of range"))).count(Status.FAILED) == 1


def test_a_cuda_fault_while_loading_is_a_device_error():
    with pytest.raises(DeviceError):
        OnDevice(lambda: Failing(FAULTS[-1]).rewrite(SENTENCES))


def test_a_gpu_on_which_the_model_never_loads_is_named(tmp_path):
    from simp_core.corpus.job import Job, Request
    from simp_core.corpus.worker import Worker

    class Restarting(toy.InProcess):
        def simplify(self, setup, work, tasks):
            while True:
                with contextlib.suppress(DeviceError):
                    yield Worker(work, setup.load()).run(tasks[0])

    job = Job(Request(toy.write_lines(tmp_path / "in.txt", SENTENCES), f"{tmp_path}/out"))
    with pytest.raises(SimpError, match=r"stopped 25 times.*CUDA error"):
        job.run(toy.decoder(lambda: OnDevice(lambda: Failing(FAULTS[0]).rewrite(SENTENCES))), Restarting())


def test_each_cell_of_a_sweep_on_gpus_gets_a_new_process():
    from simp_core.cluster import sweep

    assert [sweep._task(Allocation(2, 1, gpus))._max_calls for gpus in (0, 0.5, 1)] == [0, 1, 1]


def test_an_actor_ends_its_process_after_a_cuda_fault_and_the_next_does_the_shard(tmp_path, monkeypatch):
    from simp_core.cluster import simplify
    from simp_core.corpus.job import Job, Request

    rewriters = [toy.Substituter(), Failing(FAULTS[0])]

    def restart():
        raise toy.StoppedError

    class Actors(toy.InProcess):
        def simplify(self, setup, work, tasks):
            shared = simplify._Shared(rewriters.pop, work, Allocation(1, 1, 1))
            [task] = map(simplify._TASK.dump_json, tasks)
            with pytest.raises(toy.StoppedError):
                simplify._Actor(shared)._run(task)
            yield simplify._OUTCOME.validate_json(simplify._Actor(shared)._run(task)["outcome"])

    monkeypatch.setattr("ray.get", lambda shared: shared)
    monkeypatch.setattr(simplify, "take_up_device", lambda _: None)
    monkeypatch.setattr(simplify, "restart", restart)
    Job(Request(toy.write_lines(tmp_path / "in.txt", SENTENCES), f"{tmp_path}/out")).run(
        toy.decoder(), Actors()
    )
    assert pq.read_table(tmp_path / "out")["simplify_status"].to_pylist() == ["simplified"] * 8


def test_a_worker_uses_a_gpu_exactly_if_it_was_given_one(monkeypatch):
    monkeypatch.setattr("torch.set_num_threads", lambda _: None)
    monkeypatch.setattr("torch.set_flush_denormal", lambda _: None)
    monkeypatch.setattr(devices, "has_cuda", lambda: False)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    with pytest.raises(SimpError, match="was given a GPU and finds no CUDA"):
        take_up_device(Allocation(2, cpus=0.5, gpus=0.5))
    assert os.environ["CUDA_VISIBLE_DEVICES"] == "0"
    take_up_device(Allocation(1, cpus=1, gpus=0))
    assert os.environ["CUDA_VISIBLE_DEVICES"] == ""


@pytest.fixture
def resources(monkeypatch):
    """Those of a joined cluster with one node, for the test to fill in."""
    present = {}
    monkeypatch.setattr(workers, "is_private", lambda: False)
    monkeypatch.setattr("ray.cluster_resources", lambda: present)
    monkeypatch.setattr("ray.available_resources", lambda: present)
    monkeypatch.setattr("ray.nodes", lambda: [{"Alive": True, "Resources": present}])
    return present


@pytest.mark.parametrize(
    ("present", "asked", "expected"),
    [
        ({"CPU": 2}, {}, (2, 1, 0)),
        ({"CPU": 2}, {"gpus": 4}, (4, 1, 1)),
        ({"CPU": 2}, {"gpus": 40}, (9, 1, 1)),
        ({"CPU": 2}, {"gpus": 2, "workers": 6}, (6, 0.3333, 0.3333)),
        ({"CPU": 8, "GPU": 2}, {}, (2, 1, 1)),
        ({"CPU": 8, "GPU": 2}, {"workers": 3}, (3, 0.5, 0.5)),
        ({"CPU": 8, "GPU": 2}, {"workers": 3, "share": False}, (2, 1, 1)),
        ({"CPU": 8, "GPU": 2}, {"gpus": 0, "workers": 2}, (2, 4, 0)),
        ({}, {"workers": 3}, (3, 1, 0)),
    ],
)
def test_workers_get_the_gpus_that_are_asked_for_or_else_those_present(resources, present, asked, expected):
    resources |= present
    assert plan_workers(**{"workers": None, "most": 9} | asked) == Allocation(*expected)


def test_tasks_may_take_any_time_but_not_without_a_node(resources, monkeypatch, caplog):
    clock = iter(range(1, 10**6, 100))
    polls = []

    def wait(tasks, **_):
        polls.append(tasks)
        if len(polls) == 50:
            del resources["GPU"]
        return [], tasks

    resources |= {"CPU": 2, "GPU": 1}
    monkeypatch.setattr("ray.wait", wait)
    monkeypatch.setattr(waiting, "time", type("Clock", (), {"monotonic": clock.__next__}))
    with (
        caplog.at_level("INFO", "simp_core"),
        pytest.raises(SimpError, match="waited 30 minutes for a worker"),
    ):
        waiting.Wait(Allocation(4, 1, 1)).until_finished(["task"], 1)
    assert len(polls) > 60
    assert caplog.messages == [
        "waiting up to 30 minutes for a worker with 1 CPU and 1 GPU; "
        "the cluster has 2 of 2 CPUs and 0 of 0 GPUs free"
    ]
