from django.urls import URLPattern, URLResolver, include, path, register_converter
from django.views.decorators.http import require_safe

from tracker.method.roles import Power
from tracker.web.accounts import urls as accounts
from tracker.web.forms import (
    account,
    alerts,
    attachments,
    checks,
    evidence,
    forecasts,
    heartbeat,
    hypotheses,
    inbox,
    insights,
    investigations,
    lifecycle,
    redactions,
    relationships,
    reviews,
    runs,
    settings,
    subjects,
    surveys,
    transfer,
    verdicts,
    webhooks,
    workspaces,
)
from tracker.web.forms.base import ActionForm, form_view
from tracker.web.pages import account as account_pages
from tracker.web.pages import (
    calibration,
    calibration_rows,
    connect,
    home,
    period,
    search,
    settings_forms,
    studies,
    team,
)
from tracker.web.pages import heartbeat as heartbeat_pages
from tracker.web.pages import hypotheses as hypothesis_pages
from tracker.web.pages import inbox as inbox_pages
from tracker.web.pages import insights as insight_pages
from tracker.web.pages import investigations as investigation_pages
from tracker.web.pages import relationships as relationship_pages
from tracker.web.pages import reviews as review_pages
from tracker.web.pages import settings as settings_pages
from tracker.web.pages import webhooks as webhook_pages
from tracker.web.requests import View, in_workspace, signed_in


class SubjectsConverter:
    """The folder of hypotheses or of investigations, as the noun for one of them."""

    folders = {"hypothesis": "hypotheses", "investigation": "investigations"}
    regex = "|".join(folders.values())

    def to_python(self, folder: str) -> str:
        return next(noun for noun, each in self.folders.items() if each == folder)

    def to_url(self, noun: str) -> str:
        return self.folders[noun]


register_converter(SubjectsConverter, "subjects")


def page(route: str, view: View, name: str, needs: Power = Power.READ) -> URLPattern:
    return path(route, in_workspace(require_safe(view), needs), name=name)


def form(route: str, form_class: type[ActionForm]) -> URLPattern:
    view = in_workspace(form_view(form_class), form_class.needs)
    return path(route, view, name=form_class.route)


def own_form(route: str, form_class: type[ActionForm]) -> URLPattern:
    return path(route, signed_in(form_view(form_class)), name=form_class.route)


one_hypothesis = [
    page("", hypothesis_pages.hypothesis_page, "hypothesis"),
    page("gate/", hypothesis_pages.gate_panel, "gate"),
    page("preview/", hypothesis_pages.evidence_preview, "evidence_preview"),
    page("report/", studies.report_page, "study_report"),
    page("report.md", studies.report_file, "study_report_file"),
    page("lineage/", relationship_pages.lineage_page, "lineage"),
    page("rivals/", relationship_pages.rivals_board, "rivals_board"),
    form("edit/", hypotheses.EditForm),
    form("criteria/", hypotheses.CriteriaForm),
    form("search/", hypotheses.SearchForm),
    form("extend/", hypotheses.DeadlineForm),
    form("confidence/", hypotheses.ConfidenceForm),
    form("forecast/", forecasts.ForecastForm),
    form("forecast/request/", forecasts.RequestForecastsForm),
    form("revise/", hypotheses.ReviseForm),
    form("ready/", lifecycle.ReadyForm),
    form("start/", lifecycle.StartTestingForm),
    form("conclude/<slug:verdict>/", lifecycle.ConcludeForm),
    form("ceiling/", lifecycle.CeilingForm),
    form("archive/", lifecycle.ArchiveForm),
    form("restore/", lifecycle.RestoreForm),
    form("void/", lifecycle.VoidForm),
    form("evidence/", evidence.EvidenceForm),
    form("evidence/<uuid:evidence_id>/retract/", evidence.RetractForm),
    form("rivals/add/", relationships.RivalForm),
    form("rivals/investigate/", investigations.FromRivalsForm),
    form("rivals/complete/", relationships.CompleteContestForm),
    form("rivals/null/", relationships.NullRivalForm),
    form("parts/add/", relationships.PartsForm),
    form("dependencies/add/", relationships.PremiseForm),
    form("links/<uuid:link_id>/remove/", relationships.UnlinkForm),
    form("read/<int:up_to>/", heartbeat.ReadInboxForm),
    form("acknowledge/<slug:step>/", heartbeat.LetStandForm),
]

one_investigation = [
    page("", investigation_pages.investigation_page, "investigation"),
    page("report/", investigation_pages.report_page, "report"),
    page("matrix.csv", investigation_pages.matrix_file, "matrix_file"),
    form("edit/", investigations.EditInvestigationForm),
    form("import/", investigations.MatrixImportForm),
    form("reinvestigate/", investigations.ReinvestigateForm),
    form("explanations/add/", investigations.ExplanationForm),
    form("explanations/<uuid:explanation_id>/rule-out/", investigations.RuleOutForm),
    form("explanations/<uuid:explanation_id>/reinstate/", investigations.ReinstateForm),
    form("checks/add/", checks.NewCheckForm),
    form("checks/observe/", checks.ObservationForm),
    form("checks/<uuid:check_id>/predict/", checks.PredictForm),
    form("checks/<uuid:check_id>/result/", checks.ResultForm),
    form("checks/<uuid:check_id>/rate/", checks.RateForm),
    form("checks/<uuid:check_id>/retract/", checks.RetractResultForm),
    form("checks/<uuid:check_id>/probe/", runs.ProbeForm),
    form("checks/<uuid:check_id>/run-again/", runs.RunAgainForm),
    form("checks/<uuid:check_id>/remove/", checks.RemoveCheckForm),
    form("survey/", surveys.SurveyForm),
    form("survey/again/", surveys.SurveyAgainForm),
    form("survey/period/", surveys.SurveyPeriodForm),
    form("surveys/<uuid:survey_id>/findings/<int:rank>/explain/", surveys.FindingAsExplanationForm),
    form("surveys/<uuid:survey_id>/findings/<int:rank>/observe/", surveys.FindingAsObservationForm),
    form("look/", surveys.LookForm),
    page("looks/", investigation_pages.looks_page, "looks"),
    form("run/probes/", runs.RunProbesForm),
    form("run/model/", runs.RunModelForm),
    form("runs/<uuid:run_id>/stop/", runs.StopRunForm),
    form("verdict/", verdicts.VerdictForm),
    form("lesson/", verdicts.LessonForm),
    form("void/", verdicts.VoidVerdictForm),
]

either_subject = [
    form("comment/", subjects.CommentForm),
    form("comments/<uuid:comment_id>/edit/", subjects.EditCommentForm),
    form("comments/<uuid:comment_id>/delete/", subjects.DeleteCommentForm),
    form("attach/", attachments.AttachForm),
    form("attachments/<uuid:attachment_id>/remove/", attachments.RemoveFileForm),
    form("news/<slug:choice>/", subjects.FollowForm),
    form("hand-over/", subjects.HandOverForm),
    page("review/", review_pages.review_page, "review"),
    form("review/give/", reviews.ReviewForm),
    form("review/request/", reviews.RequestReviewForm),
    form("review-requests/<uuid:request_id>/withdraw/", reviews.WithdrawRequestForm),
    form("reviews/<uuid:review_id>/withdraw/", reviews.WithdrawReviewForm),
    form("reviews/<uuid:review_id>/dismiss/", reviews.DismissReviewForm),
]

workspace_settings = [
    page("", settings_forms.general, "settings", Power.ADMINISTER),
    page("members/", settings_pages.members, "members", Power.ADMINISTER),
    page("keys/", settings_pages.keys, "keys", Power.ADMINISTER),
    page("keys/<uuid:id>/", settings_pages.key_activity, "key", Power.ADMINISTER),
    page("log/", settings_pages.access_log, "access_log", Power.ADMINISTER),
    page("log.csv", settings_pages.access_log_file, "access_log_file", Power.ADMINISTER),
    page("redact/", settings_forms.redactions, "redactions", Power.ADMINISTER),
    form("redact/text/", redactions.RedactTextForm),
    form("redact/name/", redactions.PseudonymForm),
    form("redact/attachments/<uuid:id>/", redactions.RedactFileForm),
    page("transfer/", settings_forms.transfer, "transfer", Power.ADMINISTER),
    page("transfer/workspace.json", settings_pages.export_file, "export", Power.ADMINISTER),
    form("transfer/import/", transfer.ImportForm),
    form("transfer/imports/<uuid:id>/undo/", transfer.UndoImportForm),
    form("change/", settings.GeneralForm),
    form("join-by-id/<slug:state>/", settings.JoinByIdForm),
    form("invitations/new/", settings.InviteForm),
    form("invitations/<uuid:id>/withdraw/", settings.WithdrawInvitationForm),
    form("members/<uuid:id>/role/", settings.RoleForm),
    form("members/<uuid:id>/remove/", settings.RemoveMemberForm),
    form("keys/new/", settings.NewKeyForm),
    form("keys/<uuid:id>/revoke/", settings.RevokeKeyForm),
    page("webhooks/", webhook_pages.webhook_list, "webhooks", Power.ADMINISTER),
    form("webhooks/new/", webhooks.NewWebhookForm),
    page("webhooks/<uuid:id>/", webhook_pages.webhook_page, "webhook", Power.ADMINISTER),
    form("webhooks/<uuid:id>/edit/", webhooks.EditWebhookForm),
    form("webhooks/<uuid:id>/turn/<slug:state>/", webhooks.SwitchWebhookForm),
    form("webhooks/<uuid:id>/test/", webhooks.SendTestForm),
    form("webhooks/<uuid:id>/deliveries/<uuid:delivery_id>/retry/", webhooks.RetryForm),
    form("webhooks/<uuid:id>/remove/", webhooks.RemoveWebhookForm),
    page("alerts/", settings_forms.alerts, "alerts", Power.ADMINISTER),
    form("alerts/change/", alerts.AlertSettingsForm),
    form("alerts/pagerduty/", alerts.PagerDutyForm),
]

one_workspace: list[URLPattern | URLResolver] = [
    page("", home.home, "home"),
    form("capture/", hypotheses.CaptureForm),
    page("search/", search.search_page, "search_page"),
    page("reading/", hypothesis_pages.confidence_reading, "confidence_reading"),
    page("hypotheses/", hypothesis_pages.hypothesis_list, "hypotheses"),
    form("hypotheses/new/", hypotheses.NewHypothesisForm),
    path("hypotheses/<uuid:id>/", include(one_hypothesis)),
    page("similar/", investigation_pages.similar_work, "similar_work"),
    page("investigations/", investigation_pages.investigation_list, "investigations"),
    form("investigations/new/", investigations.OpenForm),
    path("investigations/<uuid:id>/", include(one_investigation)),
    path("<subjects:noun>/<uuid:id>/", include(either_subject)),
    page("inbox/", inbox_pages.inbox_page, "inbox"),
    page("inbox/count/", inbox_pages.inbox_count, "inbox_count"),
    form("inbox/clear/", inbox.ClearForm),
    form("inbox/clear/<int:up_to>/", inbox.ClearNewsForm),
    form("inbox/channels/<slug:choice>/", inbox.FollowChannelForm),
    page("reviews/", review_pages.queue_page, "reviews"),
    page("rivals/", relationship_pages.cluster_list, "clusters"),
    page("heartbeat/", heartbeat_pages.heartbeat_page, "heartbeat"),
    page("heartbeat/count/", heartbeat_pages.heartbeat_count, "heartbeat_count"),
    form("heartbeat/finish/", heartbeat.FinishHeartbeatForm),
    page("hypotheses.csv", hypothesis_pages.list_file, "hypotheses_file"),
    page("calibration/", calibration.calibration_page, "calibration"),
    page("calibration/scores.csv", calibration.scores_file, "calibration_file"),
    page("calibration/rows/", calibration_rows.rows_page, "calibration_rows"),
    page("calibration/rows.csv", calibration_rows.rows_file, "calibration_rows_file"),
    page("report/", period.report_page, "period_report"),
    page("report.md", period.report_file, "period_report_file"),
    form("insights/suggested/", insights.SaveSuggestionForm),
    page("insights/", insight_pages.insights_page, "insights"),
    form("insights/new/", insights.NewInsightForm),
    form("insights/<uuid:id>/edit/", insights.EditInsightForm),
    form("insights/<uuid:id>/delete/", insights.DeleteInsightForm),
    form("goals/new/", insights.NewGoalForm),
    form("goals/<uuid:id>/edit/", insights.EditGoalForm),
    page("agents/", team.agent_list, "agents"),
    page("agents/profile/", team.agent_page, "agent"),
    page("connect/", connect.connect_page, "connect"),
    path("settings/", include(workspace_settings)),
]

urlpatterns = [
    path("", signed_in(home.root), name="root"),
    path("workspaces/", signed_in(home.workspaces), name="workspaces"),
    own_form("workspaces/new/", workspaces.NewWorkspaceForm),
    path("workspaces/calibration/", signed_in(calibration.workspaces_page), name="compare"),
    own_form("workspaces/claim/", workspaces.ClaimForm),
    path("account/", signed_in(require_safe(account_pages.account_page)), name="account"),
    own_form("account/email/", account.EmailForm),
    own_form("account/sessions/end/", account.EndSessionsForm),
    own_form("account/mail/<uuid:id>/", account.MailChoicesForm),
    own_form("account/mail/<uuid:id>/digest/", account.DigestNowForm),
    path("unsubscribe/", account_pages.unsubscribe, name="unsubscribe"),
    path("w/<slug:slug>/", include(one_workspace)),
    *accounts.urlpatterns,
]
