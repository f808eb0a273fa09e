#!/usr/bin/env bash
# Installs, starts and stops the servers that the tests use. All listen on loopback only.
#
#   scripts/servers.sh start > servers.env && . servers.env
#   scripts/servers.sh stop
#
# Needs Linux and micromamba. OPENSEARCH_VERSIONS and SOLR_VERSIONS pick the releases to run.
# Tests that kill a server start their own: `run KIND VERSION FOLDER PORT` becomes that server.
set -euo pipefail

# Not under the checkout: OpenSearch will not run as root, and its stand-in user must reach this.
home=${PHRASEMILL_SERVERS_HOME:-/var/tmp/phrasemill-servers-$(id -u)}
opensearch_versions=${OPENSEARCH_VERSIONS-3.5.0 2.19.1}
solr_versions=${SOLR_VERSIONS-10.0.0 9.10.1}

install() {  # folder, then packages
    local prefix=$home/programs/$1
    shift
    [ -e "$prefix/installed" ] && return
    command -v micromamba > /dev/null || { echo "micromamba is needed to install $1." >&2; exit 1; }
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@" >&2
    touch "$prefix/installed"
}

# Solr also takes the ports 1000 above and below. These are outside the range that clients get.
free_port() {
    python3 - <<'END'
import random, socket

while True:
    port = random.randrange(12000, 30000)
    try:
        for step in (-1000, 0, 100, 1000):
            socket.create_server(("127.0.0.1", port + step)).close()
    except OSError:
        continue
    print(port)
    break
END
}

run_redis() {  # version, folder, port
    install redis redis-server
    exec "$home/programs/redis/bin/redis-server" --bind 127.0.0.1 --port "$3" --dir "$2" --save ''
}

run_opensearch() {
    local prefix=$home/programs/opensearch-$1 run=$2 part as_user=()
    local package=$prefix/libexec/opensearch
    # OpenSearch 2 needs Java's security manager, which Java 24 removed.
    install "opensearch-$1" "opensearch=$1" "openjdk=$([[ $1 == 2.* ]] && echo 21 || echo 25)"
    # The package has no writable home, so each server gets one that links back to it.
    mkdir -p "$run"/{data,logs,plugins,extensions,tmp}
    [ -e "$run/config" ] || cp -r "$package/config" "$run/"
    for part in bin lib modules agent; do
        [ ! -e "$package/$part" ] || ln -sfn "$package/$part" "$run/$part"
    done
    if [ "$(id -u)" = 0 ]; then
        chown -hR nobody: "$run"
        as_user=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
    fi
    cd "$run"
    export OPENSEARCH_HOME=$run OPENSEARCH_TMPDIR=$run/tmp OPENSEARCH_JAVA_HOME=$prefix/lib/jvm
    export OPENSEARCH_JAVA_OPTS="-Xms1g -Xmx1g"
    exec "${as_user[@]}" "$package/bin/opensearch" \
        -Ediscovery.type=single-node -Enetwork.host=127.0.0.1 \
        -Ehttp.port="$3" -Etransport.port="$(($3 + 100))" \
        -Ecluster.routing.allocation.disk.threshold_enabled=false
}

run_solr() {  # version, folder, port, and "cloud" or nothing
    local prefix=$home/programs/solr-$1 run=$2 mode=()
    local package=$prefix/libexec/apache-solr
    install "solr-$1" "apache-solr=$1" openjdk=21
    mkdir -p "$run"/{home,logs}
    [ -e "$run/home/configsets" ] || cp -r "$package/server/solr/." "$run/home/"
    case ${1%%.*}:${4:-} in
    9:cloud) mode=(--cloud -Dhost=127.0.0.1) ;;
    10:) mode=(--user-managed) ;;
    esac
    export SOLR_JAVA_HOME=$prefix/lib/jvm SOLR_LOGS_DIR=$run/logs SOLR_PID_DIR=$run
    export SOLR_HOST_BIND=127.0.0.1 SOLR_HOST_ADVERTISE=127.0.0.1 SOLR_JETTY_HOST=127.0.0.1
    export SOLR_ZOOKEEPER_EMBEDDED_HOST=127.0.0.1 SOLR_ZK_EMBEDDED_HOST=127.0.0.1
    export SOLR_ULIMIT_CHECKS=false SOLR_LOG_LEVEL=WARN SOLR_MODULES=analysis-extras
    exec "$package/bin/solr" start -f --force -p "$3" -m 768m --solr-home "$run/home" "${mode[@]}"
}

run_solrcloud() { run_solr "$@" cloud; }

upload_to_zookeeper() {  # Solr's version and port, then a file
    local prefix=$home/programs/solr-$1
    SOLR_JAVA_HOME=$prefix/lib/jvm "$prefix/libexec/apache-solr/bin/solr" zk cp \
        "file:$3" "zk:/$(basename "$3")" -z "127.0.0.1:$(($2 + 1000))"
}

launch() {  # kind, version; sets url
    local run=$home/run/$1-$2 port
    port=$(free_port)
    mkdir -p "$run"
    "run_$1" "$2" "$run" "$port" > "$run/log" 2>&1 &
    echo $! > "$run/pid"
    case $1 in
    redis) url=redis://127.0.0.1:$port/0 ;;
    opensearch) url=http://127.0.0.1:$port ;;
    *) url=http://127.0.0.1:$port/solr ;;
    esac
    for _ in $(seq 1200); do  # long enough to install
        answers "$1" "$url" > /dev/null 2>&1 && return
        kill -0 "$(cat "$run/pid")" 2> /dev/null || break
        sleep 0.5
    done
    tail -n 30 "$run/log" >&2
    echo "The server in $run did not start." >&2
    exit 1
}

answers() {  # kind, URL
    case $1 in
    redis) "$home/programs/redis/bin/redis-cli" -u "$2" ping ;;
    opensearch) curl --fail --silent "$2/_cluster/health?wait_for_status=yellow&timeout=1s" ;;
    *) curl --fail --silent "$2/admin/info/system" ;;
    esac
}

launch_each() {  # variable, kind, then versions
    local variable=$1 kind=$2 version urls=()
    shift 2
    for version; do
        launch "$kind" "$version"
        urls+=("$url")
    done
    echo "export $variable='${urls[*]}'"
}

stop() {
    local file pid
    for file in "$home"/run/*/pid; do
        [ -e "$file" ] || continue
        pid=$(cat "$file")
        # After a reboot the number may belong to another program.
        if [[ "$(readlink "/proc/$pid/exe" || true)" == "$home"/* ]]; then
            kill -9 "$pid"  # its data is about to go anyway
        fi
    done
    rm -rf "$home/run"
}

case ${1:-} in
start)
    stop
    launch_each TEST_REDIS_URL redis any
    launch_each TEST_OPENSEARCH_URLS opensearch $opensearch_versions
    launch_each TEST_SOLR_URLS solr $solr_versions
    launch_each TEST_SOLRCLOUD_URLS solrcloud $solr_versions
    install tools docker-compose actionlint
    echo "export TEST_TOOLS=$home/programs/tools"
    install spacy-model --no-deps spacy-model-en_core_web_sm=3.8.0
    echo "export TEST_SPACY_MODEL=$home/programs/spacy-model/en_core_web_sm/en_core_web_sm-3.8.0"
    ;;
run) "run_$2" "${@:3}" ;;
upload) upload_to_zookeeper "${@:2}" ;;
port) free_port ;;
python) install "python-$2" "python=$2" pip && echo "$home/programs/python-$2/bin/python" ;;
stop) stop ;;
*) echo "usage: $0 start | stop | port | python VERSION | run KIND VERSION FOLDER PORT | upload VERSION PORT FILE" >&2; exit 2 ;;
esac
