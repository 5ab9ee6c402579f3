"""Files on hypotheses and investigations."""

from typing import Any

from django.http import HttpRequest, HttpResponseNotModified, StreamingHttpResponse
from django.utils.http import content_disposition_header
from ninja import Query
from pydantic import ValidationError

from tracker.access.actor import Actor
from tracker.access.keys import presented_key
from tracker.access.people import actor_among, workspaces_of
from tracker.access.throttle import LARGE_FILE, throttle
from tracker.actions import attachments as actions
from tracker.actions.journal import Written
from tracker.api.routing import ApiKey, By, ListOf, MaybeBy, Request, Routes, Warned, invalid_body
from tracker.method import limits
from tracker.method.errors import InvalidField
from tracker.method.files import IMAGES, examine, media_type
from tracker.method.hints import unknown_fields
from tracker.method.roles import Power
from tracker.models import Attachment, Hypothesis, Investigation
from tracker.queries import attachments, shapes
from tracker.queries.lookup import Paging, as_uuid, not_found, page_of
from tracker.queries.subjects import SubjectId, get_subject


class AttachFile(actions.Placement, By): ...


class WrittenAttachment(Warned, shapes.Attachment): ...


def _as_form() -> dict[str, Any]:
    schema = AttachFile.model_json_schema()
    schema["properties"]["file"] = {"type": "string", "format": "binary"}
    schema["required"].append("file")
    return {
        "requestBody": {"required": True, "content": {"multipart/form-data": {"schema": schema}}}
    }


def _subject_routes(path: str, noun: str, name_suffix: str = "") -> Routes:
    routes = Routes("Attachments", name_suffix)

    @routes.post(path, WrittenAttachment, needs=Power.COMMENT, openapi=_as_form(), replays=False)
    def attach_file(request: Request, id: str) -> Any:
        """Multipart, up to 25 MB. Sending the same file to the same place again adds nothing."""
        subject = get_subject(request.auth.workspace, SubjectId(noun, id))
        if len(sent := request.FILES.getlist("file")) != 1:
            raise InvalidField("file", "Send one file, as multipart/form-data: curl -F file=@PATH.")
        named = {name: value for name, value in request.POST.items() if value}
        try:
            body = AttachFile.model_validate(named)
        except ValidationError as error:
            raise invalid_body(error) from None
        [attachment], warnings = actions.attach_files(
            request.auth.named(body.created_by),
            SubjectId.of(subject),
            [examine(sent[0], sent[0].name)],
            body,
        )
        return Written(attachment, warnings + unknown_fields(named, AttachFile.model_fields))

    @routes.get(path, ListOf[shapes.Attachment])
    def list_attachments(request: Request, id: str, query: Query[Paging]) -> Any:
        """Oldest first."""
        subject = get_subject(request.auth.workspace, SubjectId(noun, id))
        return page_of(attachments.attachments_of(subject), query)

    return routes


on_hypotheses = _subject_routes("/hypotheses/{id}/attachments", Hypothesis.noun)
on_investigations = _subject_routes(
    "/investigations/{id}/attachments", Investigation.noun, "_on_investigation"
)
routes = Routes("Attachments")


class KeyOrMember(ApiKey):
    """A file has one address, which pages show and which programs pass on to people."""

    def authenticate(self, request: HttpRequest, key: str | None) -> Actor:
        if presented_key(request.headers) or not request.user.is_authenticated:
            return super().authenticate(request, key)
        assert request.resolver_match
        workspaces = workspaces_of(request.user)
        wanted = as_uuid(request.resolver_match.kwargs["id"], "file")
        found = Attachment.objects.filter(id=wanted, workspace__in=workspaces.values("id"))
        for slug in found.values_list("workspace__slug", flat=True):
            return actor_among(workspaces, request.user, slug)
        raise not_found("file")


_BYTES = {"responses": {200: {"content": {"*/*": {"schema": {"type": "string"}}}}}}


@routes.get("/attachments/{id}/content", None, openapi=_BYTES, door=KeyOrMember)
def get_content(request: Request, id: str) -> Any:
    """The bytes as they were sent. A signed-in member's browser needs no key."""
    attachment = attachments.get_attachment(request.auth.workspace, id)
    # A browser may keep it, but asks each time, so that a member who has left is refused.
    headers = {"ETag": f'"{attachment.sha256}"', "Cache-Control": "private, no-cache"}
    if request.headers.get("If-None-Match") == headers["ETag"]:
        return HttpResponseNotModified(headers=headers)
    if attachment.size > limits.BODY_BYTES:
        throttle.admit_download(LARGE_FILE, request.auth.caller)
    is_download = attachment.shown_as not in IMAGES
    headers |= {
        "Content-Disposition": str(content_disposition_header(is_download, attachment.name)),
        "Content-Length": str(attachment.size),
        "Content-Security-Policy": "default-src 'none'; sandbox",
        "Cross-Origin-Resource-Policy": "same-origin",
    }
    content = attachments.content_of(attachment)
    return StreamingHttpResponse(content, media_type(attachment.shown_as), headers=headers)


@routes.delete("/attachments/{id}", needs=Power.COMMENT)
def remove_attachment(request: Request, id: str, query: Query[MaybeBy]) -> None:
    """For whoever attached it. A tested plan's files stay, as do those behind a verdict."""
    actions.remove_attachment(request.auth.named(query.created_by), id)
