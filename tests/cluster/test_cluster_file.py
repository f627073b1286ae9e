"""cluster.yaml and the rights in the docs, against Ray's own AWS provider. No request leaves the process."""

import json
import re
from pathlib import Path

import pytest
import ray
import yaml
from ray.autoscaler._private.aws.node_provider import AWSNodeProvider
from ray.autoscaler._private.util import prepare_config, validate_config

ROOT = Path(__file__).parents[2]
DOCS = (ROOT / "docs/clusters.md").read_text()
INSTANCE = {"InstanceId": "i-1", "State": {"Name": "running"}, "Tags": [], "PrivateIpAddress": "127.0.0.1"}
SUBNET = {"SubnetId": "subnet-1", "VpcId": "vpc-1", "State": "available", "AvailabilityZone": "us-east-1a"}


def read_config():
    return prepare_config(yaml.safe_load((ROOT / "cluster.yaml").read_text()))


def test_the_cluster_file_is_valid_pinned_and_keeps_the_dashboard_on_loopback():
    config = read_config()
    validate_config(config)
    text = json.dumps(config)
    assert "--dashboard-host=127.0.0.1" in text
    assert "0.0.0.0" not in text
    assert "ray-wheels" not in text
    assert text.count(f"rayproject/ray:{ray.__version__}-") == 2
    types = config["available_node_types"]
    assert "GPU" not in types[config["head_node_type"]]["resources"]
    assert types["gpu"]["min_workers"] == 0 < types["gpu"]["max_workers"]


@pytest.fixture
def calls(monkeypatch, tmp_path):
    """Answers as a new account would, and gives each call's right and arguments."""
    made, groups = [], []
    size = {"VCpuInfo": {"DefaultVCpus": 4}, "MemoryInfo": {"SizeInMiB": 16384}}
    kinds = [{"InstanceType": name, **size} for name in ("m6i.xlarge", "g5.xlarge")]

    def answer(client, operation, arguments):
        made.append((f"{client.meta.service_model.service_name}:{operation}", arguments))
        if operation == "CreateSecurityGroup":
            groups.append(arguments | {"GroupId": "sg-1", "IpPermissions": []})
        return {
            "DescribeInstanceTypes": {"InstanceTypes": kinds},
            "DescribeKeyPairs": {"KeyPairs": []},
            "CreateKeyPair": {"KeyName": "test", "KeyMaterial": "none"},
            "DescribeSubnets": {"Subnets": [SUBNET | {"MapPublicIpOnLaunch": True}]},
            "DescribeSecurityGroups": {"SecurityGroups": groups},
            "RunInstances": {"Instances": [INSTANCE]},
            "DescribeInstances": {"Reservations": [{"Instances": [INSTANCE]}]},
        }.get(operation, {})

    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr("botocore.client.BaseClient._make_api_call", answer)
    return made


def test_the_docs_list_the_rights_that_ray_uses_and_workers_get_a_recent_image(calls):
    config = AWSNodeProvider.fillout_available_node_types_resources(read_config())
    config = AWSNodeProvider.bootstrap_config(config)
    [operator] = [line for line in DOCS.splitlines() if line.startswith("| Whoever runs")]
    assert {right for right, _ in calls} == set(re.findall(r"`(ec2:\w+)`", operator))

    calls.clear()
    provider = AWSNodeProvider(config["provider"], config["cluster_name"])
    provider.create_node(config["available_node_types"]["gpu"]["node_config"], {}, 1)
    [node] = provider.non_terminated_nodes({})
    provider.internal_ip(node)
    provider._create_tags({("status", "up"): [node]})
    provider.terminate_nodes([node])
    head = json.loads(re.findall(r"```json(.*?)```", DOCS, re.DOTALL)[1])
    rights = {right: rule["Resource"] for rule in head["Statement"] for right in rule["Action"]}
    launch = dict(calls)["ec2:RunInstances"]
    # These two are needed for the arguments of the launch.
    assert rights.pop("iam:PassRole").endswith(f"role/{launch['IamInstanceProfile']['Name']}")
    parameters = rights.pop("ssm:GetParameters").partition(":parameter")[2].rstrip("*")
    assert launch["ImageId"].startswith(f"resolve:ssm:{parameters}")
    assert "nvidia-driver-gpu-ubuntu-24.04" in launch["ImageId"]
    assert {right for right, _ in calls} == set(rights)


def test_every_job_in_the_docs_asks_for_gpus():
    jobs = [line for line in DOCS.splitlines() if re.search(r"(\.py|simp simplify) s3://", line)]
    assert jobs
    assert all("--gpus" in job for job in jobs)
