#!/usr/bin/env bash
# Gradescope runs this once, to build the image. The key is in the zip, so no scientific library is needed.
set -euo pipefail
source_folder=$(cd "$(dirname "$0")" && pwd)
[ -f "$source_folder/assignment.pickle" ] || source_folder=/autograder/source
python=python3
if ! python3 -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
    apt-get update
    apt-get install -y python3-venv
    if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
        apt-get install -y python3.11-venv
        python=python3.11
    fi
fi
"$python" -m venv "$source_folder/venv"
"$source_folder/venv/bin/pip" install -r "$source_folder/requirements.txt"
