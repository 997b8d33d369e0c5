import pytest

from cwm_cli.errors import InputError
from cwm_cli.spec import load_spec


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Load YAML text from `configs/demo.yaml`, in an empty working directory."""
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "configs" / "demo.yaml"
    path.parent.mkdir()

    def load(text, *settings, **values):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_spec(path.relative_to(tmp_path), settings, values)

    return load


@pytest.fixture
def refusal(load):
    def refusal(*arguments):
        with pytest.raises(InputError) as caught:
            load(*arguments)
        return str(caught.value)

    return refusal
