"""Only the parts of allauth that the product uses are given an address."""

from allauth.account import views as allauth
from allauth.mfa.base.views import authenticate
from allauth.mfa.recovery_codes.views import generate_recovery_codes
from allauth.mfa.totp.views import activate_totp
from django.urls import path, re_path
from django.views.decorators.cache import never_cache
from django.views.generic import RedirectView

from tracker.web.accounts import (
    joining,
    operator_link,
    passwords,
    second_factor,
    single_sign_on,
)
from tracker.web.accounts.guard import after_recent_sign_in, leads_to_provider
from tracker.web.accounts.passwords import needs_passwords

_second_factor = {
    "mfa_activate_totp": ("", activate_totp),
    "mfa_deactivate_totp": ("remove/", second_factor.remove_factor),
    "mfa_view_recovery_codes": ("codes/", second_factor.show_codes),
    "mfa_generate_recovery_codes": ("codes/new/", generate_recovery_codes),
}

urlpatterns = [
    path("setup/", joining.set_up, name="set_up"),
    path("join/", joining.join, name="join"),
    path("accounts/login/", passwords.sign_in, name="account_login"),
    path("accounts/login/link/", operator_link.sign_in_by_link, name="sign_in_by_link"),
    path("accounts/login/code/", authenticate, name="mfa_authenticate"),
    path("accounts/logout/", allauth.logout, name="account_logout"),
    path("accounts/signup/", allauth.signup, name="account_signup"),
    path("accounts/inactive/", allauth.account_inactive, name="account_inactive"),
    path(
        "accounts/password/",
        needs_passwords(allauth.password_change),
        name="account_change_password",
    ),
    path(
        "accounts/password/set/",
        after_recent_sign_in(needs_passwords(allauth.password_set)),
        name="account_set_password",
    ),
    path(
        "accounts/reset/", needs_passwords(passwords.reset_password), name="account_reset_password"
    ),
    path("accounts/reset/sent/", allauth.password_reset_done, name="account_reset_password_done"),
    path(
        "accounts/reset/done/",
        allauth.password_reset_from_key_done,
        name="account_reset_password_from_key_done",
    ),
    re_path(
        r"^accounts/reset/(?P<uidb36>[0-9A-Za-z]+)-(?P<key>.+)/$",
        needs_passwords(allauth.password_reset_from_key),
        name="account_reset_password_from_key",
    ),
    *(
        path(f"accounts/second-factor/{route}", never_cache(after_recent_sign_in(view)), name=name)
        for name, (route, view) in _second_factor.items()
    ),
    path(
        "accounts/second-factor/done/",
        RedirectView.as_view(pattern_name="account"),
        name="mfa_index",
    ),
    path("accounts/sso/", single_sign_on.start, name="sso"),
    path(
        "accounts/sso/link/",
        leads_to_provider(after_recent_sign_in(single_sign_on.link_page)),
        name="sso_link",
    ),
    path("accounts/sso/new/", single_sign_on.new_account, name="sso_new_account"),
    # allauth builds this address from the provider's id.
    re_path(
        r"^accounts/(?P<provider_id>sso)/callback/$",
        single_sign_on.finish,
        name="openid_connect_callback",
    ),
]
