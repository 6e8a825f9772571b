//! How each host's hooks differ, as data.

use serde_json::{Value, json};
use wellkept::{Injection, Stage};

/// What one host sends to a hook, and what it takes from one.
pub struct Dialect {
    pub name: &'static str,
    /// The events to ask for, the start of a conversation first.
    pub events: &'static [Subscription],
    pub(super) reply: Reply,
    /// The variable that names the folder which the user opened. `cwd` follows the agent's `cd`.
    pub(super) folder_variable: Option<&'static str>,
    /// Events from which nothing reaches the model, and which may come when nothing has happened.
    pub(super) ignored: &'static [&'static str],
    pub(super) takes_context_with_prompt: bool,
    /// Whether it says how a command ended. If not, the output has to.
    pub(super) reports_status: bool,
}

pub struct Subscription {
    pub event: &'static str,
    /// The tools that it is for.
    pub matcher: Option<&'static str>,
    /// A backstop: the hook keeps a deadline of its own.
    pub seconds: u32,
}

pub(super) enum Reply {
    /// Under `hookSpecificOutput`.
    Nested,
    /// That, and `additionalContext` beside it. Which one is read depends on the event.
    Twice,
    /// `additional_context`, and a prompt is told to go on.
    Flat,
}

const fn on(event: &'static str, seconds: u32) -> Subscription {
    Subscription { event, matcher: None, seconds }
}

const fn on_tools(event: &'static str, tools: &'static str) -> Subscription {
    Subscription { event, matcher: Some(tools), seconds: 10 }
}

const USUAL: Dialect = Dialect {
    name: "",
    events: &[],
    reply: Reply::Nested,
    folder_variable: None,
    ignored: &[],
    takes_context_with_prompt: true,
    reports_status: true,
};

pub static CLAUDE_CODE: Dialect = Dialect {
    name: "claude-code",
    events: &[
        on("SessionStart", 10),
        on("UserPromptSubmit", 10),
        on("PreCompact", 60),
        on("SessionEnd", 60),
        on("SubagentStart", 10),
        on_tools("PreToolUse", "Bash|Edit|Write|MultiEdit|NotebookEdit"),
        on_tools("PostToolUseFailure", "Bash|Edit|Write|MultiEdit|NotebookEdit"),
    ],
    folder_variable: Some("CLAUDE_PROJECT_DIR"),
    ..USUAL
};

pub static CODEX: Dialect = Dialect {
    name: "codex",
    events: &[
        on("SessionStart", 10),
        on("UserPromptSubmit", 10),
        on("PreCompact", 60),
        on("SessionEnd", 3),
        on("SubagentStart", 10),
        on_tools("PreToolUse", "Bash|apply_patch"),
        on_tools("PostToolUse", "Bash"),
    ],
    reports_status: false,
    ..USUAL
};

pub static GEMINI: Dialect = Dialect {
    name: "gemini",
    events: &[
        on("SessionStart", 10),
        on("BeforeAgent", 10),
        on("SessionEnd", 60),
        on_tools("AfterTool", "run_shell_command|write_file|replace"),
    ],
    folder_variable: Some("GEMINI_PROJECT_DIR"),
    ignored: &["BeforeTool", "PreCompress"],
    ..USUAL
};

/// It denies a call whose `PreToolUse` hook cannot be run, so only what comes after is asked for.
pub static COPILOT: Dialect = Dialect {
    name: "copilot",
    events: &[
        on("SessionStart", 10),
        on("UserPromptSubmit", 10),
        on("PreCompact", 60),
        on("SessionEnd", 60),
        on("SubagentStart", 10),
        on_tools("PostToolUse", "Bash|Edit|Write"),
        on_tools("PostToolUseFailure", "Bash|Edit|Write"),
    ],
    reply: Reply::Twice,
    folder_variable: Some("COPILOT_PROJECT_DIR"),
    ..USUAL
};

pub static CURSOR: Dialect = Dialect {
    name: "cursor",
    events: &[
        on("sessionStart", 10),
        on("beforeSubmitPrompt", 10),
        on_tools("postToolUse", "Shell|Write"),
    ],
    reply: Reply::Flat,
    folder_variable: Some("CURSOR_PROJECT_DIR"),
    reports_status: false,
    ..USUAL
};

pub static VS_CODE: Dialect = Dialect {
    name: "vscode",
    events: &[
        on("SessionStart", 10),
        on("UserPromptSubmit", 10),
        on("SubagentStart", 10),
        on_tools("PostToolUse", "run_in_terminal|create_file|.*replace_string_in_file|apply_patch"),
    ],
    takes_context_with_prompt: false,
    reports_status: false,
    ..USUAL
};

/// Our plug-in reports its events as Claude Code's.
pub static OPENCODE: Dialect = Dialect { name: "opencode", ..USUAL };

pub static DIALECTS: [&Dialect; 7] =
    [&CLAUDE_CODE, &CODEX, &GEMINI, &COPILOT, &CURSOR, &VS_CODE, &OPENCODE];

impl Dialect {
    /// Whether a conversation's end comes with a transcript that can be read.
    pub fn has_transcripts(&self) -> bool {
        self.asks_for("SessionEnd")
    }

    pub(super) fn asks_for(&self, event: &str) -> bool {
        self.events.iter().any(|one| one.event == event)
    }

    /// The host's form of `injection`, unless there is nothing to say. No form decides on a tool's call.
    pub fn reply(
        &self,
        event: &str,
        stage: Stage,
        Injection { text, notices, .. }: &Injection,
    ) -> Option<Value> {
        let context = (!text.is_empty()).then(|| json!(text));
        let nested =
            context.as_ref().map(|text| json!({"hookEventName": event, "additionalContext": text}));
        let notice = (!notices.is_empty()).then(|| json!(notices.join("\n")));
        let fields = match self.reply {
            Reply::Nested => vec![("hookSpecificOutput", nested), ("systemMessage", notice)],
            Reply::Twice => vec![
                ("additionalContext", context),
                ("hookSpecificOutput", nested),
                ("systemMessage", notice),
            ],
            Reply::Flat => vec![
                ("continue", (stage == Stage::Prompt).then_some(json!(true))),
                ("additional_context", context),
                ("user_message", notice),
            ],
        };
        let reply: serde_json::Map<_, _> = fields
            .into_iter()
            .filter_map(|(name, value)| Some((name.to_owned(), value?)))
            .collect();
        (!reply.is_empty()).then(|| reply.into())
    }
}
