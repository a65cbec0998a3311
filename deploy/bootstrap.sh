#!/bin/bash
# bootstrap.sh CODE_URL: install Perron on an EMR node. PySpark is EMR's own.
set -euo pipefail
sudo dnf install -y python3.11
sudo install -d -o "$(id -un)" /opt/perron
aws s3 cp --recursive "$1" /opt/perron/code
python3.11 -m venv /opt/perron/venv
wheels=(/opt/perron/code/*.whl)
/opt/perron/venv/bin/pip install "${wheels[0]}[wikipedia]" 'pandas<3' setuptools
