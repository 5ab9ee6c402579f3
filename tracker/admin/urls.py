from django.urls import path

from tracker.admin import investigations, people, record, sources  # noqa: F401 (this registers their pages)
from tracker.admin.base import site

urlpatterns = [path("admin/", site.urls)]
