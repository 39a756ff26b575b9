from issuesmith_features.templates.edits.request import parse_request
from issuesmith_features.templates.planning.plan import build_plan
from tests.support.snapshots import build_snapshot


def plan_templates(arguments="", **snapshot):
    return build_plan(build_snapshot(**snapshot), parse_request(arguments))


def get_fields(plan, form_index=0):
    return {field.label: field for field in plan.forms[form_index].fields if field.label}


def get_form_names(plan):
    return [form.name for form in plan.forms]
