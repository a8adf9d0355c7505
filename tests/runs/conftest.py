import pytest


@pytest.fixture(params=["fork", "no fork"])
def either_way(request, monkeypatch):
    """Once as on Linux, and once as on macOS and Windows."""
    if request.param == "no fork":
        monkeypatch.setenv("GRADER_NO_FORK", "1")
