"""What a plugin meets. standin_test.go runs this with the stand-in installed for the built-in manifest."""

import asyncio
import contextvars
import importlib
import importlib.util
import inspect
import os
import unittest

import hermes_standin


class Case(unittest.TestCase):
    def setUp(self):
        hermes_standin.inconclusive.clear()


class Imports(Case):
    def test_gone_name(self):
        with self.assertRaises(ImportError) as caught:
            exec("from tools.approval import set_current_session_key")
        self.assertIs(type(caught.exception), ImportError)
        self.assertEqual(caught.exception.name, "tools.approval")
        self.assertIn("cannot import name 'set_current_session_key' from 'tools.approval'", str(caught.exception))

    def test_gone_and_unknown_modules(self):
        for name in "gateway.platforms.feishu", "agent.no_such_module", "hermes_agent", "tools.approval.x":
            with self.subTest(name), self.assertRaises(ModuleNotFoundError) as caught:
                importlib.import_module(name)
            self.assertEqual(caught.exception.name, name)
        self.assertIsNone(importlib.util.find_spec("agent.no_such_module"))

    def test_names_of_a_package(self):
        from gateway import SessionStore, run

        self.assertTrue(inspect.ismodule(run))
        self.assertIn("placeholder", repr(SessionStore))
        for line in "from tools import a_plugins_own", "from gateway.platforms import feishu":
            with self.subTest(line), self.assertRaises(ImportError):
                exec(line)

    def test_stubs(self):
        from hermes_cli import plugin_compat as m

        self.assertTrue(os.path.isfile(m.__file__))
        self.assertEqual([m.compat_report(), m.compat_report(manifests=[], force=True)], [{}, {}])
        self.assertIs(m.removal_in_effect(today=None), True)
        self.assertEqual(m.summary_lines(report={}, today=None), [])
        self.assertRaises(TypeError, m.compat_report, None, True)
        self.assertRaises(TypeError, m.summary_lines, {}, None)


class Placeholders(Case):
    def test_harmless_uses(self):
        import run_agent
        from agent.secret_scope import UnscopedSecretError
        from run_agent import AIAgent

        self.assertIs(AIAgent, run_agent.AIAgent)
        self.assertTrue(AIAgent and (AIAgent | None) and (None | AIAgent) and AIAgent.chat)
        AIAgent.chat = len
        self.assertIs(AIAgent.chat, len)
        with self.assertRaises(KeyError):
            try:
                raise KeyError
            except UnscopedSecretError:
                pass
        self.assertEqual(hermes_standin.inconclusive, [])

    def test_uses_that_need_the_real_thing(self):
        from toolsets import TOOLSETS

        uses = ["x().y().z", "class C(x): pass\nC(1).y", "list(x)", "1 in x", "x['a']", "x['a'] = 1", "with x: pass"]
        uses += ["x + 1", "x > 1", "int(x)", "isinstance(1, x)", "f'{x}'", "x == 1", "str(x)"]
        for use in uses:
            with self.subTest(use):
                self.setUp()
                exec(use, {"x": TOOLSETS})
                self.assertEqual(hermes_standin.inconclusive, ["toolsets.TOOLSETS"])

    def test_no_file_is_made(self):
        from hermes_state import DEFAULT_DB_PATH

        self.assertRaises(OSError, open, DEFAULT_DB_PATH, "w")
        self.assertRaises(OSError, os.makedirs, f"{DEFAULT_DB_PATH.parent}/a")

    def test_missing_default_of_a_base_class(self):
        from gateway.platforms.base import BasePlatformAdapter

        async def use():
            await BasePlatformAdapter.send_voice(None)

        asyncio.run(use())
        self.assertEqual(hermes_standin.inconclusive, ["gateway.platforms.base.BasePlatformAdapter.send_voice"])
        self.assertFalse(hasattr(BasePlatformAdapter, "no_such_method"))


ABSTRACT = {
    "gateway.platforms.base.BasePlatformAdapter": "connect disconnect send get_chat_info",
    "agent.memory_provider.MemoryProvider": "name is_available initialize get_tool_schemas",
    "agent.context_engine.ContextEngine": "name update_from_response should_compress compress",
    "agent.image_gen_provider.ImageGenProvider": "name generate",
    "agent.video_gen_provider.VideoGenProvider": "name generate",
    "agent.web_search_provider.WebSearchProvider": "name is_available",
    "agent.browser_provider.BrowserProvider": "name is_available create_session close_session emergency_cleanup",
    "agent.delegation_provider.DelegationProvider": "name route_task",
    "agent.terminal_env_provider.TerminalEnvironmentProvider": "name is_available create_environment",
    "agent.secret_sources.base.SecretSource": "fetch",
    "agent.tts_provider.TTSProvider": "name synthesize",
    "agent.transcription_provider.TranscriptionProvider": "name transcribe",
    "hermes_cli.dashboard_auth.DashboardAuthProvider": (
        "start_login complete_login verify_session refresh_session revoke_session"
    ),
    "agent.context_references.ContextReferenceProvider": "autocomplete expand",
    "cron.scheduler_provider.CronScheduler": "name start",
}


class Implementations(Case):
    def test_abstract_members(self):
        for path, members in ABSTRACT.items():
            module, _, name = path.rpartition(".")
            with self.subTest(path):
                cls = getattr(importlib.import_module(module), name)
                self.assertEqual(cls.__abstractmethods__, set(members.split()))

    def test_spawn_context_thread(self):
        from agent.memory_provider import spawn_context_thread

        var, seen = contextvars.ContextVar("var"), []
        var.set("caller")
        thread = spawn_context_thread(lambda a, b: seen.append((var.get(), a, b)), name="t", args=[1], kwargs={"b": 2})
        self.assertEqual((thread.ident, thread.daemon, thread.name), (None, True, "t"))
        thread.start()
        thread.join()
        self.assertEqual(seen, [("caller", 1, 2)])

    def test_model_providers(self):
        import providers
        from providers.base import ProviderProfile

        profile = ProviderProfile("acme", aliases=("a",), base_url="https://api.example.com/v1")
        providers.register_provider(ProviderProfile("acme"))
        providers.register_provider(profile)
        self.assertEqual(providers.list_providers(), [profile])
        self.assertEqual(providers.get_provider_profile("a").get_hostname(), "api.example.com")

    def test_platform(self):
        from gateway.config import Platform

        self.assertIs(Platform(" Slack"), Platform.SLACK)
        self.assertRaises(ValueError, Platform, "my-chat")
        hermes_standin.platforms.add("my-chat")
        self.assertIs(Platform("my-chat"), Platform("My-Chat"))
        self.assertEqual((Platform("my-chat").name, Platform("my-chat").value), ("MY_CHAT", "my-chat"))

    def test_home_and_settings(self):
        import hermes_constants as constants
        from hermes_cli import config

        home = config.get_hermes_home()
        self.assertEqual(str(home), os.environ["HERMES_HOME"])
        token = constants.set_hermes_home_override(home / "other")
        self.assertEqual(config.get_hermes_home(), home / "other")
        constants.reset_hermes_home_override(token)

        (home / ".env").write_text("# A=0\nexport STANDIN_A='x = y'\nSTANDIN_B = 2\n=3\n")
        self.assertEqual(config.load_env(), {"STANDIN_A": "x = y", "STANDIN_B": "2"})
        self.assertEqual(config.get_env_value("STANDIN_B"), "2")
        self.assertEqual([config.cfg_get({"a": {"b": 1}}, *keys, default=0) for keys in ("ab", "abc", "x")], [1, 0, 0])

        self.assertEqual((config.load_config(), hermes_standin.inconclusive), ({}, []))
        (home / "config.yaml").write_text("a: 1\n")  # this Python runs without site-packages, so without PyYAML
        self.assertEqual((config.load_config(), hermes_standin.inconclusive), ({}, ["hermes_cli.config.load_config"]))

    def test_image_provider(self):
        from agent import image_gen_provider as m

        self.assertEqual([m.resolve_aspect_ratio(v) for v in (" Square", "x", 1)], ["square", "landscape", "landscape"])
        self.assertEqual(m.save_b64_image("aGk=").read_bytes(), b"hi")

    def test_lazy_singleton(self):
        from plugins.plugin_utils import lazy_singleton

        get = lazy_singleton(object)
        first = get()
        self.assertIs(get(), first)
        get.reset()
        self.assertIsNot(get(), first)


unittest.main()
