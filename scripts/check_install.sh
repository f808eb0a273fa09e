#!/usr/bin/env bash
# Installs phrasemill as a user would, and runs the main job from an empty folder.
#
#   scripts/check_install.sh wheel|git [REQUIREMENT...]
#
# The requirements are those of an application that shares the environment. PYTHON picks the Python.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'kill ${server:-} 2> /dev/null || true; rm -rf "$scratch"' EXIT
cd "$scratch"
unset PYTHONPATH

${PYTHON:-python3} -m venv environment
PATH=$scratch/environment/bin:$PATH
case ${1:-} in
wheel) pip wheel --quiet --no-deps "$project" && pip install --quiet phrasemill-*.whl "${@:2}" ;;
git) pip install --quiet "git+file://$project" "${@:2}" ;;
*) echo "usage: $0 wheel|git [REQUIREMENT...]" >&2; exit 2 ;;
esac

megabytes=$(du -sm environment | cut -f1)
echo "Installed in $megabytes MB."
[ "$megabytes" -lt 900 ]
python - <<'END'
import re
from importlib import metadata

for package in metadata.distributions():
    facts = package.metadata
    stated = [facts.get("License-Expression", ""), facts.get("License", "").split("\n")[0]]
    licences = " ".join(stated + facts.get_all("Classifier", []))
    assert not re.search(r"\bA?GPL", licences), f"{package.name} is under the GPL"
    assert package.name != "torch", "PyTorch was installed"
files = {file.name for file in metadata.files("phrasemill")}
assert {"py.typed", "LICENSE", "NOTICE"} <= files
END

mkdir empty && cd empty
echo "Honey bees find flowers in city gardens, and keepers of honey bees know it." > bees.txt
phrasemill demo | grep "Tag cloud of the 60 documents"
phrasemill extract bees.txt | grep "honey bee"
phrasemill extract bees.txt --method lda | grep "honey bee"
phrasemill ingest bees.txt | grep "1 tagged"
port=$("$project/scripts/servers.sh" port)
phrasemill serve --port "$port" 2> serve.log &
server=$!
curl --fail --silent --retry 30 --retry-delay 1 --retry-connrefused "http://127.0.0.1:$port/" > page.html
grep --count "honey bee" page.html
echo "The $1 install works."
