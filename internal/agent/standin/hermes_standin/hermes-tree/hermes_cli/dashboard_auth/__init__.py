"""Dashboard sign-in."""

from hermes_cli.dashboard_auth.base import DashboardAuthProvider as DashboardAuthProvider
