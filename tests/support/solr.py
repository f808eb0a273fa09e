"""Another application's view of Solr."""

import io
import json
import shutil
import zipfile
from pathlib import Path
from urllib.parse import urlencode

import urllib3

from phrasemill.core.exact_json import dumps, loads
from phrasemill.index.solr.documents import flattened

# These load in a moment, unlike `_default`.
SCHEMA = """<schema name="test" version="1.6">
<fieldType name="string" class="solr.StrField" docValues="true"/>
<fieldType name="long" class="solr.LongPointField" docValues="true"/>
<fieldType name="nest" class="solr.NestPathField"/>
<fieldType name="words" class="solr.TextField" multiValued="true"><analyzer>
<tokenizer name="standard"/><filter name="lowercase"/></analyzer></fieldType>
<field name="id" type="string"/><uniqueKey>id</uniqueKey>
<field name="_version_" type="long" indexed="false" stored="false"/>
<field name="_root_" type="string" stored="false" docValues="false"/>
<field name="_nest_path_" type="nest"/>
<field name="title" type="words"/><field name="text" type="words"/>
<field name="year" type="long"/><field name="section" type="string"/>
<dynamicField name="*_s" type="string"/>
<dynamicField name="*_ss" type="string" multiValued="true"/>
<dynamicField name="*_t" type="words"/>
<dynamicField name="*_unstored" type="words" stored="false"/>
MORE</schema>"""
CONFIG = """<config><luceneMatchVersion>9.10</luceneMatchVersion>
<updateHandler class="solr.DirectUpdateHandler2"><updateLog/></updateHandler>
<requestHandler name="/select" class="solr.SearchHandler"/>
MORE</config>"""


class Solr:
    """Never commits by itself, unless it is `stock`."""

    def __init__(self, url, name):
        self.url, self.name = url, name
        self.address = f"{url}/{name}"
        system = self.admin("info/system")
        self.is_cloud, self._home = system["mode"] == "solrcloud", Path(system["solr_home"])

    def raw(self, path, body=None, kind="application/json", **parameters):
        text = body if isinstance(body, str | bytes | None) else dumps(body)
        kind = "application/octet-stream" if isinstance(body, bytes) else kind
        url = f"{self.url}/{path}?{urlencode(parameters, doseq=True)}"
        method = "GET" if text is None else "POST"
        return urllib3.request(
            method, url, body=text, headers={"Content-Type": kind}, timeout=120, retries=False
        )

    def admin(self, handler, body=None, **parameters):
        return self._checked(self.raw(f"admin/{handler}", body, **parameters))

    def call(self, handler, *content, **parameters):
        return self._checked(self.raw(f"{self.name}/{handler}", *content, **parameters))

    def create(self, schema="", config="", *, stock=False, base_config=CONFIG, **options):
        files = {
            "managed-schema.xml": SCHEMA.replace("MORE", schema),
            "solrconfig.xml": base_config.replace("MORE", config),
        }
        if "Classic" in config:
            files["schema.xml"] = files.pop("managed-schema.xml")
        if self.is_cloud:
            if not stock and "collection.configName" not in options:
                self._upload(files)
                options["collection.configName"] = self.name
            self.admin("collections", action="CREATE", name=self.name, **{"numShards": 2} | options)
            return self
        folder = self._home / self.name / "conf"
        if stock:
            shutil.copytree(self._home / "configsets/_default/conf", folder)
        else:
            folder.mkdir(parents=True)
            for name, text in files.items():
                (folder / name).write_text(text)
        self.admin("cores", action="CREATE", name=self.name, instanceDir=self.name)
        return self

    def create_from(self, folder, *, edit=lambda schema: schema):
        """A standalone core with a copy of that configuration, or of one of Solr's own."""
        conf = self._home / self.name / "conf"
        shutil.copytree(self._home / "configsets" / folder, conf, copy_function=shutil.copyfile)
        for schema in conf.glob("*schema.xml"):
            schema.write_text(edit(schema.read_text("utf-8")), "utf-8")
        self.admin("cores", action="CREATE", name=self.name, instanceDir=self.name)
        return self

    def drop(self):
        if self.is_cloud:
            self.raw("admin/collections", action="DELETE", name=self.name)
        else:
            self.raw("admin/cores", action="UNLOAD", core=self.name, deleteInstanceDir="true")

    def empty(self):
        self.call("update", {"delete": {"query": "*:*"}}, commit="true")
        self.raw(f"{self.name}/config/params", {"delete": f"phrasemill.{self.name}"})

    def add(self, documents, *, commit=True, **parameters):
        self.call("update", documents, commit=json.dumps(commit), **parameters)

    def load(self, sources, *, commit=True):
        self.add(
            [flattened(source) | {"id": name} for name, source in sources.items()], commit=commit
        )

    def edit(self, document_id, **changes):
        self.add([{"id": document_id} | {name: {"set": v} for name, v in changes.items()}])

    def delete(self, document_id):
        self.add({"delete": {"id": document_id}})

    def count(self, query):
        return self.call("select", q=query, rows=0)["response"]["numFound"]

    def documents(self):
        self.add({"commit": {}})
        return self.call("select", q="*:*", rows=100_000)["response"]["docs"]

    def sources(self):
        return {d.pop("id"): self._as_others_have_it(d) for d in self.documents()}

    def as_stored(self, sources):
        return {name: flattened(source | {"id": None}) for name, source in sources.items()}

    def writes(self):
        return {(document["id"], document["_version_"]) for document in self.documents()}

    def _as_others_have_it(self, document):
        source = flattened(document)
        if "auto_keyphrases_stamp" in source:
            source["auto_keyphrases"] = document.get("auto_keyphrases", [])
            source["auto_keyphrases_detail"] = json.loads(document["auto_keyphrases_detail"])
        return source

    def _upload(self, files):
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for name, text in files.items():
                archive.writestr(name, text)
        self.admin("configs", buffer.getvalue(), action="UPLOAD", name=self.name)

    def _checked(self, reply):
        assert reply.status == 200, reply.data
        return loads(reply.data)
