"""A gateway on this machine with a certificate of its own."""

import datetime
import ipaddress
import ssl

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from ai_lsp.domain.errors import ModelError
from tests.support.asking import infill
from tests.support.model_service import ModelService


def self_signed(path):
    key = ec.generate_private_key(ec.SECP256R1())
    name, now = x509.Name.from_rfc4514_string("CN=gateway"), datetime.datetime.now(datetime.UTC)
    day = datetime.timedelta(days=1)
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(address, critical=False).sign(key, hashes.SHA256())
    pem, pkcs8 = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    secret = key.private_bytes(pem, pkcs8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + secret)
    return path


async def test_it_is_trusted_once_the_environment_names_it(tmp_path, monkeypatch):
    service, certificate = ModelService(["ce"]), self_signed(tmp_path / "gateway.pem")
    service.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    service.tls.load_cert_chain(certificate)
    with service, ModelService(["proxied"]) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", proxy.address)
        settings = service.settings(model="a-chat")
        with pytest.raises(ModelError, match="cannot be reached"):
            await infill(settings)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert await infill(settings) == "ce"
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing.pem"))
        with pytest.raises(ModelError, match="certificates that the environment names"):
            await infill(settings)
        assert await infill(proxy.settings(model="a-chat")) == "proxied"
