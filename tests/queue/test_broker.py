from issuesmith.queue.broker import build_broker_options


def test_celery_verifies_certificate():
    assert build_broker_options("rediss://user:p%40ss@[::1]/2") == {
        "broker_url": "redis://user:p%40ss@[::1]:6379/2",
        "broker_use_ssl": {"ssl_cert_reqs": "required"},
    }
