"""The console as it is deployed: on several workers, over HTTPS behind nginx, in Firefox."""

import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

from tests.server import Server, free_port, wait_until

pytestmark = pytest.mark.slow

NGINX = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
  access_log off;
  client_body_temp_path body; proxy_temp_path proxy;
  fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
  server {{
    listen 127.0.0.1:{port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
    location / {{
      proxy_pass {upstream};
      proxy_set_header Host $http_host;
      proxy_set_header X-Forwarded-Proto $scheme;
    }}
  }}
}}
"""
CERTIFICATE = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem"


def program(name):
    folders = [os.environ["PATH"], "/usr/sbin", str(Path(__file__).parents[2] / ".tools/conda/bin")]
    return shutil.which(name, path=os.pathsep.join(folders)) or pytest.skip(f"{name} is not installed")


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def proxied(tmp_path_factory):
    """The service, and its address at the proxy."""
    folder, port, nginx = tmp_path_factory.mktemp("proxy"), free_port(), program("nginx")
    subprocess.run(CERTIFICATE.split(), cwd=folder, check=True, capture_output=True)
    with Server(folder / "data", env={"CLASSIFYD_WORKERS": "2"}) as server:
        (folder / "nginx.conf").write_text(NGINX.format(port=port, upstream=server.url))
        with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
            try:
                wait_until(lambda: is_listening(port))
                yield server, f"https://127.0.0.1:{port}"
            finally:
                proxy.terminate()


@pytest.fixture(params=[True, False], ids=["with JavaScript", "without JavaScript"])
def firefox(request):
    options = webdriver.FirefoxOptions()
    options.binary_location, options.accept_insecure_certs = program("firefox-esr"), True
    options.add_argument("-headless")
    options.set_preference("javascript.enabled", request.param)
    # Firefox's own calls home go to a closed port. Loopback is never sent through a proxy.
    options.set_preference("network.proxy.type", 1)
    for scheme in ("http", "ssl"):
        options.set_preference(f"network.proxy.{scheme}", "127.0.0.1")
        options.set_preference(f"network.proxy.{scheme}_port", free_port())
    with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"))) as driver:
        driver.implicitly_wait(60)
        yield driver


def test_a_first_visit_goes_from_the_example_to_production(proxied, firefox):
    server, address = proxied
    name = f"proxied-{len(server.get('/v1/models').json()['items'])}"

    def find(text, tag="button"):
        return firefox.find_element(By.XPATH, f"//{tag}[contains(., '{text}')]")

    def fill(field, text):
        firefox.find_element(By.NAME, field).clear()
        firefox.find_element(By.NAME, field).send_keys(text)

    firefox.get(address)
    fill("key", server.key)
    find("Sign in").click()
    find("Take the example").click()
    find("Set up one myself").click()
    assert firefox.get_cookie("classifyd_key")["secure"]
    find("Train logistic")
    fill("name", name)
    find("lda").click()
    find("Train lda").click()
    fill("cell-0", "3")
    find("Predict").click()
    assert "tenure 3" in find("Why", "section").text
    assert f"curl {address}/v1/models/{name}:1/predict" in find("/predict", "code").text
    find("Point production here").click()
    find("Set to", "li")
    assert firefox.current_url == f"{address}/console/models/{name}"
    assert server.get(f"/v1/models/{name}@production").json()["classifier"] == "lda"
    firefox.back()
    assert "tenure 3" in find("Why", "section").text
