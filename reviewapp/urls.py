"""The pages. Each module of views lists its own routes, as `urlpatterns`."""

from django.urls import include, path

urlpatterns = [
    path("", include("reviewapp.pages.projects.views.one_time_links")),
    path("", include("reviewapp.pages.publishing.views.advisories")),
    path("", include("reviewapp.pages.scorecard.views.answer_keys")),
    path("", include("reviewapp.pages.publishing.views.approvals")),
    path("", include("reviewapp.pages.publishing.views.disclosure")),
    path("", include("reviewapp.pages.triage.views.bulk")),
    path("", include("reviewapp.pages.remediation.views.clock")),
    path("", include("reviewapp.pages.publishing.views.corrections")),
    path("", include("reviewapp.pages.coverage.views")),
    path("", include("reviewapp.pages.queue.views.cve_groups")),
    path("", include("reviewapp.pages.triage.views.decisions")),
    path("", include("reviewapp.pages.merging.views")),
    path("", include("reviewapp.pages.scorecard.views.experiments")),
    path("", include("reviewapp.pages.unknowns.views.manual_finding")),
    path("", include("reviewapp.pages.triage.views.finding")),
    path("", include("reviewapp.pages.site.views.health")),
    path("", include("reviewapp.pages.site.views.home")),
    path("", include("reviewapp.pages.importing.views.upload")),
    path("", include("reviewapp.pages.unknowns.views.detail")),
    path("", include("reviewapp.pages.jobs.views")),
    path("", include("reviewapp.pages.queue.views.mutes")),
    path("", include("reviewapp.pages.publishing.views.opening")),
    path("", include("reviewapp.pages.reviews.views.policy")),
    path("", include("reviewapp.pages.unknowns.views.probes")),
    path("", include("reviewapp.pages.projects.views.projects")),
    path("", include("reviewapp.pages.remediation.views.proposals")),
    path("", include("reviewapp.pages.publishing.views.public")),
    path("", include("reviewapp.pages.publishing.views.publications")),
    path("", include("reviewapp.pages.upkeep.views")),
    path("", include("reviewapp.pages.reviews.views.questions")),
    path("", include("reviewapp.pages.queue.views.queue")),
    path("", include("reviewapp.pages.remediation.views.board")),
    path("", include("reviewapp.pages.reviews.views.reruns")),
    path("", include("reviewapp.pages.reviews.views.start")),
    path("", include("reviewapp.pages.importing.views.runs")),
    path("", include("reviewapp.pages.queue.views.saved_filters")),
    path("", include("reviewapp.pages.scorecard.views.scorecard")),
    path("", include("reviewapp.pages.source.views")),
    path("", include("reviewapp.pages.projects.views.tokens")),
    path("", include("reviewapp.pages.unknowns.views.listing")),
]

handler404 = "reviewapp.pages.site.views.errors.not_found"
handler500 = "reviewapp.pages.site.views.errors.server_error"
