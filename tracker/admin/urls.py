from django.urls import path

from tracker.admin import people, record  # noqa: F401 (importing them registers their pages)
from tracker.admin.base import site

urlpatterns = [path("admin/", site.urls)]
