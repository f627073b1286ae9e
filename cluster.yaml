# A Ray cluster on AWS: a CPU head, and GPU workers that exist only while a job asks for them with --gpus.
# Run `ray up cluster.yaml` from this folder; docs/clusters.md has the steps before and after.
cluster_name: simp
max_workers: 4
idle_timeout_minutes: 5

provider:
  type: aws
  region: us-east-1
  cache_stopped_nodes: false
auth:
  ssh_user: ubuntu

docker:
  container_name: simp
  head_image: rayproject/ray:2.61.0-py311
  worker_image: rayproject/ray:2.61.0-py311-gpu

head_node_type: head
available_node_types:
  head:
    # The other two CPUs are left to the driver and to Ray.
    resources: {CPU: 2}
    node_config:
      InstanceType: m6i.xlarge
      # AWS's Deep Learning Base image has Docker and an NVIDIA driver of 580 or later, which torch 2.13 needs.
      # Ray's default image is one of Ubuntu 18.04, whose driver is too old.
      ImageId: &image resolve:ssm:/aws/service/deeplearning/ami/x86_64/base-oss-nvidia-driver-gpu-ubuntu-24.04/latest/ami-id
      IamInstanceProfile: {Name: simp-head}
      BlockDeviceMappings: [{DeviceName: /dev/sda1, Ebs: {VolumeSize: 200}}]
  gpu:
    min_workers: 0
    max_workers: 4
    resources: {CPU: 4, GPU: 1}
    node_config:
      InstanceType: g5.xlarge
      ImageId: *image
      IamInstanceProfile: {Name: simp-worker}
      BlockDeviceMappings: [{DeviceName: /dev/sda1, Ebs: {VolumeSize: 200}}]

file_mounts:
  ~/simp: .
rsync_exclude: ["**/.git", "**/.git/**"]
rsync_filter: [.gitignore]

# Where these lists are left out, Ray installs a nightly build and opens the dashboard to the network.
setup_commands:
  - pip install --constraint ~/simp/constraints.txt ~/simp
head_setup_commands: []
worker_setup_commands: []
head_start_ray_commands:
  - ray stop
  - >-
    ulimit -n 65536; ray start --head --port=6379 --object-manager-port=8076 --dashboard-host=127.0.0.1
    --autoscaling-config=~/ray_bootstrap_config.yaml --disable-usage-stats
worker_start_ray_commands:
  - ray stop
  - ulimit -n 65536; ray start --address=$RAY_HEAD_IP:6379 --object-manager-port=8076 --disable-usage-stats
