"""The openai engine, against a mock server on loopback."""

import json
import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from issuesmith.errors import IssuesmithError
from issuesmith.github.errors import TransientError
from issuesmith.issues.parser import parse_issue_body
from issuesmith.settings import load_settings
from issuesmith_cli.doctor.machine import check_machine
from issuesmith_models.adapter import Card
from issuesmith_models.batching import SharedModels
from issuesmith_models.engines.openai import client
from issuesmith_models.registry import ModelRegistry
from issuesmith_models.summary.prompt import Tags

API_KEY = "sk-local-0123456789"
BODY = "The printer stalls at login when the tray is empty. It worked last week."
TITLE = "The printer stalls at login"
BASE = {"id": "acme/Tiny-1B-Instruct"}
VLLM_ADAPTER = {"id": "titles", "parent": BASE["id"]}


class MockHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        resources = {
            "/v1/models": {"data": self.server.models},
            "/lora-adapters": self.server.loras,
        }
        content = resources.get(self.path)
        self.send_json(404 if content is None else 200, content)

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body | {"path": self.path})
        self.server.on_request()
        text = self.server.text
        choice = {"text": text, "message": {"content": text}, "finish_reason": "stop"}
        status = self.server.statuses.pop(0) if self.server.statuses else 200
        self.send_json(status, {"choices": [choice]})

    def send_json(self, status, content):
        is_public = self.path == "/v1/models"  # As on llama.cpp.
        if not is_public and self.headers["Authorization"] != f"Bearer {API_KEY}":
            status, content = 401, {"error": f"Incorrect key: {self.headers['Authorization']}"}
        body = json.dumps(content)
        if self.path in self.server.gateway_statuses:
            status, body = self.server.gateway_statuses[self.path], "<html>No backend</html>"
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


class MockServer(ThreadingHTTPServer):
    request_queue_size = 32

    def __init__(self):
        super().__init__(("127.0.0.1", 0), MockHandler)
        self.models, self.loras = [BASE, VLLM_ADAPTER, {"id": "general"}], None
        self.text, self.statuses, self.requests = TITLE, [], []
        self.gateway_statuses = {}
        self.on_request = lambda: None


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(client, "RETRY_POLICY", client.RETRY_POLICY.new(backoff_factor=0))
    with MockServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def create_settings(server, tiny_llama, tmp_path):
    (tmp_path / "Tiny-1B-Instruct").symlink_to(tiny_llama)
    Card(task="summary", base=BASE["id"], prompt_version=1).save(tmp_path)
    (tmp_path / "adapter_model.safetensors").touch()
    (tmp_path / "adapter_config.json").write_text(
        json.dumps({"base_model_name_or_path": BASE["id"]})
    )
    defaults = {
        "engine": "openai",
        "engine_url": f"http://127.0.0.1:{server.server_port}/v1/",
        "engine_api_key": API_KEY + "\n",
        "summary_adapter": str(tmp_path),
        "device": "cpu",
    } | dict.fromkeys(("bases_dir", "cache_dir", "data_dir"), tmp_path)
    return lambda **overrides: load_settings(**defaults | overrides)


def generate_titles(settings, *bodies):
    reports = [(Tags(), parse_issue_body(body)) for body in bodies or [BODY]]
    return ModelRegistry(settings).summarizer.summarize_all(reports)


def test_vllm_adapter_gets_token_ids_and_beam_search(server, create_settings):
    settings = create_settings()
    assert generate_titles(settings, BODY + " It prints </s> too.") == [TITLE]
    [request] = server.requests
    assert (request["model"], request["use_beam_search"], request["n"]) == ("titles", True, 6)
    eos_token_id = ModelRegistry(settings).summarizer._engine.chat_tokenizer.eos_token_id
    assert request["prompt"].count(eos_token_id) == 2  # The template's, and not the report's.


def test_llama_cpp_adapter_is_selected_by_id(server, create_settings):
    server.models = [BASE]
    server.loras = [{"id": 0, "path": "/other.gguf"}, {"id": 1, "path": "/titles.gguf"}]
    assert generate_titles(create_settings(engine_model="titles")) == [TITLE]
    assert [request["lora"] for request in server.requests] == [[{"id": 1, "scale": 1}]] * 3
    assert sorted(request["temperature"] for request in server.requests) == [0, 0.7, 0.7]


@pytest.mark.parametrize(
    ("models", "loras", "name", "message"),
    [
        ([BASE], None, None, "has no adapter"),
        ([BASE], [], None, "has no adapter"),
        ([BASE, VLLM_ADAPTER], None, BASE["id"], "bare base"),
        ([{"id": "tiny:1b"}], None, "tiny:1b", "bare base"),
        ([{"id": "alias", "root": BASE["id"]}], None, "alias", "bare base"),
        ([{"id": "/models/tiny-1b-q8.gguf"}], [], "titles", "bare base"),
        ([{"id": "other"}, {"id": "titles", "parent": "other"}], None, "titles", "base is acme"),
        ([BASE, VLLM_ADAPTER, VLLM_ADAPTER | {"id": "b"}], None, None, "several adapters"),
    ],
)
def test_server_without_adapter_is_refused(server, create_settings, models, loras, name, message):
    server.models, server.loras = models, loras
    with pytest.raises(IssuesmithError, match=message):
        generate_titles(create_settings(engine_model=name))
    assert not server.requests


def test_restart_without_adapter_is_refused(server, create_settings):
    summarizer, reports = (
        ModelRegistry(create_settings()).summarizer,
        [(Tags(), parse_issue_body(BODY))],
    )
    assert summarizer.summarize_all(reports) == [TITLE]
    server.models = [BASE]
    with pytest.raises(IssuesmithError, match="has no adapter"):
        summarizer.summarize_all(reports)


def test_general_model_gets_examples_and_redacted_text(server, create_settings):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
    body = f"{BODY} It fails with the token {token} and prints <|im_end|> then."
    assert generate_titles(create_settings(engine_model="general"), body) == [TITLE]
    request = server.requests[0]
    assert request["path"] == "/v1/chat/completions"
    roles = [message["role"] for message in request["messages"]]
    assert roles == ["system", *["user", "assistant"] * 2, "user"]
    content = request["messages"][-1]["content"]
    assert "im_end" in content
    assert token not in content
    assert "<|im_end|>" not in content


def test_ungrounded_title_is_rejected(server, create_settings):
    server.text = "The printer stalls at login since 4.2"
    assert generate_titles(create_settings(engine_model="general")) == [None]


def test_requests_are_concurrent(server, create_settings):
    server.on_request = threading.Barrier(3, timeout=30).wait
    bodies = [f"{BODY} It has {count} trays." for count in range(3)]
    assert generate_titles(create_settings(), *bodies) == [TITLE] * 3


def test_server_error_is_retried(server, create_settings):
    server.statuses = [503, 429]
    assert generate_titles(create_settings()) == [TITLE]


def test_persistent_server_error_is_transient(server, create_settings):
    server.statuses = [503] * 3
    with pytest.raises(TransientError, match="503"):
        generate_titles(create_settings())


@pytest.mark.parametrize("path", ["/v1/models", "/v1/completions"])
@pytest.mark.parametrize("status", [200, 403, 404])
def test_gateway_error_page_is_transient(server, create_settings, path, status):
    server.gateway_statuses = {path: status}
    with pytest.raises(TransientError, match=f"HTTP {status}"):
        generate_titles(create_settings())


def test_timeout_is_transient(server, create_settings):
    release = threading.Event()
    server.on_request = release.wait
    with pytest.raises(TransientError, match="ReadTimeoutError"):
        generate_titles(create_settings(job_timeout_seconds=1))
    release.set()


def test_stopped_server_delays_jobs_but_not_startup(server, create_settings, monkeypatch, caplog):
    server.shutdown()
    server.server_close()
    models = ModelRegistry(create_settings())
    monkeypatch.setattr("issuesmith_models.registry.select_local_engine", lambda *_: "onnx")
    models.prepare()
    summarizer = SharedModels(models).summarizer
    with ThreadPoolExecutor(1) as executor:
        future = executor.submit(summarizer.summarize_all, [(Tags(), parse_issue_body(BODY))] * 4)
        assert isinstance(future.exception(), TransientError)
    assert "jobs that need it are delayed" in caplog.text


def test_rejected_key_is_not_logged(server, create_settings, caplog):
    server.models, server.loras = [BASE], [{"id": 0, "path": "/titles.gguf"}]
    caplog.set_level(logging.DEBUG)
    with pytest.raises(IssuesmithError, match="ISSUESMITH_ENGINE_API_KEY") as raised:
        generate_titles(create_settings(engine_api_key="sk-incorrect"))
    assert "sk-incorrect" not in caplog.text + str(raised.value)


@pytest.mark.parametrize(
    "overrides",
    [
        {"engine_url": None},
        {"engine_url": "127.0.0.1:8080"},
        {"engine_url": "http://user:hunter2@127.0.0.1"},
        {"engine_url": "http://127.0.0.1/v1?key=hunter2"},
        {"engine_api_key": "hunter2\nhunter2"},
    ],
)
def test_invalid_setting_is_named_without_its_value(create_settings, overrides):
    with pytest.raises(IssuesmithError, match=next(iter(overrides)).upper()) as raised:
        create_settings(**overrides)
    assert "hunter2" not in str(raised.value)


def test_doctor_names_destination_and_fails_on_bare_base(server, create_settings):
    def get_result():
        return next(r for r in check_machine(create_settings()) if r.subject == "model server")

    assert f"issue text is sent to http://127.0.0.1:{server.server_port}" in get_result().text
    server.models = [BASE]
    assert get_result().level.name == "FAIL"


GERMAN = "Hallo, der Drucker hängt beim Anmelden, wenn das Fach leer ist. Vorher ging es."
CHINESE = "你好，纸盒为空时打印机在登录时卡住。上周还是正常的。"


@pytest.mark.parametrize(
    ("body", "text", "name", "is_accepted"),
    [
        (GERMAN, "Der Drucker hängt beim Anmelden, wenn das Fach leer ist.", "general", True),
        (CHINESE, "纸盒为空时打印机在登录时卡住。", "general", True),
        (GERMAN, "Der Drucker hängt seit 4.2 beim Anmelden.", "general", False),
        (CHINESE, "数据库连接失败导致服务崩溃。", "general", False),
        (GERMAN, "Der Drucker hängt beim Anmelden.", "titles", False),
    ],
)
def test_non_english_summary_needs_general_model_and_grounding(
    server, create_settings, body, text, name, is_accepted
):
    server.text = text
    models = SharedModels(ModelRegistry(create_settings(engine_model=name)))
    assert models.summarize_non_english(parse_issue_body(body)) == (text if is_accepted else None)
