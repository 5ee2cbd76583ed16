from tests.importing_fixtures import base, imported  # noqa: F401
