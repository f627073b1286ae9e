import os
import uuid
from pathlib import Path

import pytest
import toy
import yaml
from servers import S3Server

from simp_core.cli.main import run

# No test may reach AWS or a metadata address, whatever the developer's environment holds.
os.environ.pop("AWS_PROFILE", None)
os.environ.pop("RAY_ADDRESS", None)
os.environ |= {
    "AWS_ACCESS_KEY_ID": "testkey",
    "AWS_SECRET_ACCESS_KEY": "testsecret",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_ENDPOINT_URL": "http://127.0.0.1:9",
}


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("SIMP_DATA"):
        pytest.skip("needs the public corpora: set SIMP_DATA")
    return Path(os.environ["SIMP_DATA"]).resolve()


@pytest.fixture
def simp(capsys):
    """Runs a command in this process, and gives its exit code, standard output and standard error."""

    def call(*arguments):
        code = run([str(argument) for argument in arguments])
        return code, *capsys.readouterr()

    return call


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    server = S3Server(tmp_path_factory.mktemp("minio"))
    server.start()
    os.environ["AWS_ENDPOINT_URL"] = f"http://127.0.0.1:{server.port}"
    yield server
    server.stop()


@pytest.fixture(params=["disk", "s3"])
def folder(request, tmp_path):
    return request.getfixturevalue("bucket") if request.param == "s3" else str(tmp_path)


@pytest.fixture
def bucket(s3_server):
    import boto3

    name = f"test-{uuid.uuid4().hex[:12]}"
    boto3.client("s3").create_bucket(Bucket=name)
    return f"s3://{name}"


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    return toy.write_backbone(tmp_path_factory.mktemp("backbone"))


@pytest.fixture(scope="session")
def recipe_file(tmp_path_factory, backbone):
    folder = tmp_path_factory.mktemp("recipe")
    (folder / "recipe.yaml").write_text(yaml.safe_dump(toy.write_training_data(folder, backbone)))
    return str(folder / "recipe.yaml")


@pytest.fixture(scope="session")
def toy_model(recipe_file):
    """The folder of a tiny model, trained just enough to end its sentences and fill its memory."""

    from simp_core.training.checkpoints import save_checkpoint
    from simp_core.training.recipe import Recipe
    from simp_core.training.run import export_model, open_run

    recipe = open_run(Recipe.read(recipe_file, ["steps=120", "batch_size=16"]))
    trainer = toy.trainer(recipe)
    losses = [trainer.train_step()["loss"] for _ in range(recipe.steps)]
    checkpoint = f"{recipe.output}/by-hand"
    save_checkpoint(
        trainer, checkpoint, [{"step": trainer.step, "loss": losses[-1], "sari": trainer.validate()}]
    )
    return export_model(recipe, checkpoint)


@pytest.fixture(scope="session")
def fluent_model(recipe_file, tmp_path_factory):
    """A tiny model from scratch, which rewrites most sentences of the toy language."""
    from simp_core.model.saving import save_model
    from simp_core.training.recipe import Recipe

    backbone = "model.backbone={kind: transformer, layers: 2, width: 32, heads: 2, hidden: 32, dropout: 0}"
    trainer = toy.trainer(Recipe.read(recipe_file, [backbone, "steps=80", "model.controls=false"]))
    for _ in range(80):
        trainer.train_step()
    folder = str(tmp_path_factory.mktemp("fluent"))
    save_model(trainer.model, folder)
    return folder


def pytest_make_parametrize_id(val, argname):
    """Packed bytes may hold the time, and every test worker must collect the same names."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session")
def japanese_data(tmp_path_factory):
    return toy.write_japanese_data(tmp_path_factory.mktemp("japanese"))


@pytest.fixture(scope="session")
def japanese_model(japanese_data):
    """A tiny model with copying, memory and critic, which has learnt the toy Japanese."""
    from simp_core.training.loop import train_alone
    from simp_core.training.recipe import Recipe

    backbone = {"kind": "transformer", "layers": 1, "width": 32, "heads": 2, "hidden": 64, "dropout": 0}
    model = {"language": "ja", "backbone": backbone | {"copying": True}, "controls": False}
    settings = {"steps": 150, "learning_rate": 0.01, "critic": {}, "hide_words": 0.3, "model": model}
    return train_alone(Recipe.parse(japanese_data | settings, "toy"))
