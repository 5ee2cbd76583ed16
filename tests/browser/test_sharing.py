"""The examples of docs/sharing.md, moved to loopback addresses and free ports."""

import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from benchmarks.browser import free_port, listening
from tests.docs import ROOT, examples, shell_variables

DOC = "docs/sharing.md"
LOGIN = {"username": "reviewer", "password": "secret"}


@pytest.fixture
def variables(small):
    return shell_variables(small.path.parent.parent) | {"STREAMLIT_SERVER_HEADLESS": "true"}


def test_another_address_is_view_only(page, variables):
    port = free_port()
    changes = {"tsf prepare\n": "exec ", "0.0.0.0": f"127.0.0.2 --port {port}"}
    shared, _ = examples(DOC, "sh", changes)
    with listening(["sh", "-c", shared], port, "127.0.0.2", env=variables):
        page.goto(f"http://127.0.0.2:{port}/data?dataset=small")
        expect(page.get_by_test_id("stSidebar")).to_contain_text("View-only")


@pytest.mark.skipif(not shutil.which("nginx"), reason="install nginx to try the proxy")
def test_the_proxy_asks_for_a_login_and_then_serves_the_app(browser, variables, tmp_path):
    inner, outer = free_port(), free_port()
    host = {"tsf.example.org": "tsf.localhost"}
    _, app = examples(DOC, "sh", host)
    places = {"443": f"127.0.0.1:{outer}", "8501": inner, "/etc/ssl/": "", "/etc/nginx/": ""}
    [server] = examples(DOC, "nginx", host | places)
    (tmp_path / "nginx.conf").write_text(
        "daemon off; master_process off; pid nginx.pid; events {}"
        f"http {{ access_log off; {server} }}"
    )
    (tmp_path / "tsf.htpasswd").write_text("{username}:{{PLAIN}}{password}".format(**LOGIN))
    certify = "openssl req -x509 -newkey rsa -nodes -subj /CN=tsf -keyout tsf.key -out tsf.pem"
    subprocess.run(certify.split(), cwd=tmp_path, check=True, capture_output=True)

    variables["STREAMLIT_SERVER_PORT"] = str(inner)
    with (
        listening(["sh", "-c", f"exec env {app}"], inner, env=variables, cwd=ROOT),
        listening(["nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"], outer),
    ):
        stranger = browser.new_context(ignore_https_errors=True).request
        assert stranger.get(f"https://127.0.0.1:{outer}").status == 401
        page = browser.new_page(ignore_https_errors=True, http_credentials=LOGIN)
        page.goto(f"https://tsf.localhost:{outer}/data?dataset=small")
        expect(page.get_by_test_id("stSidebar")).to_contain_text("View-only")
