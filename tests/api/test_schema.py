"""schemathesis against the OpenAPI document, with real ids mixed in so that it gets past 404."""

import json
from collections import Counter
from typing import get_args

import pytest
import schemathesis
from django.core import signals
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydantic import BaseModel
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from tests.support.cases import share_of
from tests.support.routes import SampleRecord
from tracker.api.urls import api as ninja

OPERATIONS = [
    (method.upper(), path)
    for path, methods in ninja.get_openapi_schema()["paths"].items()
    for method in methods
]
SHARES = 4
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture(scope="module")
def schema():
    return schemathesis.openapi.from_dict(json.loads(json.dumps(ninja.get_openapi_schema())))


@pytest.fixture
def sample(admin_api, team):
    made = SampleRecord(admin_api, team)
    # As Django's test client does: a request must not close the test's transaction.
    ends = (signals.request_started, signals.request_finished)
    for signal in ends:
        signal.disconnect(close_old_connections)
    yield made
    for signal in ends:
        signal.connect(close_old_connections)


def try_operation(schema, sample, application, method, path):
    operation = schema[path][method]
    cases = [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]

    @settings(max_examples=share_of(20), suppress_health_check=list(HealthCheck))
    @given(st.one_of(cases), st.sampled_from([True, True, False]))
    def holds(case, real_ids):
        if real_ids:
            case.path_parameters = sample.ids_for(path)
        response = case.call(app=application, headers={"X-API-Key": sample.api.key})
        case.validate_response(response, checks=CHECKS)

    holds()


# In shares, since making the sample takes longer than trying one operation.
@pytest.mark.parametrize("share", range(SHARES))
def test_no_500_and_no_answer_outside_the_schema(schema, sample, share):
    application = get_wsgi_application()
    for method, path in OPERATIONS[share::SHARES]:
        with transaction.atomic():
            try_operation(schema, sample, application, method, path)
            transaction.set_rollback(True)


def test_no_two_models_share_a_name_in_the_document():
    """The document keeps one schema for each name, so a namesake would be described wrongly."""
    models = set()

    def collect(annotation):
        if isinstance(annotation, type) and issubclass(annotation, BaseModel):
            if annotation not in models:
                models.add(annotation)
                for field in annotation.model_fields.values():
                    collect(field.annotation)
        else:
            for part in get_args(annotation):
                collect(part)

    for _, router in ninja._routers:
        for view in router.path_operations.values():
            for operation in view.operations:
                for model in filter(None, (*operation.models, *operation.response_models.values())):
                    collect(model)
    names = Counter(model.__name__ for model in models if model.__module__.startswith("tracker."))
    assert (len(names) > 50, [name for name, count in names.items() if count > 1]) == (True, [])
