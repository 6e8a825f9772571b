//! Takes out of a message what the host, a command or Wellkept put into it.

use std::borrow::Cow;

use super::phrases::is_one_of;

const TAGS: &str = "wellkept-memory|user-prompt-submit-hook|command-name|command-args|local-command-caveat|\
    local-command-stdout|local-command-stderr|bash-input|bash-stdout|bash-stderr|ide_opened_file|ide_selection|\
    tool_result|tool_response|session_context|hook_context|environment_context|user_instructions|turn_aborted";

/// Hosts keep adding tags, such as `task-notification` and `teammate-message`, which end in these.
const TAG_ENDINGS: &str = "message|notification|reminder";

/// The openings of whole turns that a host writes in the user's name.
const NOTICES: [&str; 2] =
    ["This session is being continued from a previous conversation", "Stop hook feedback:"];

/// `message` without those blocks. One that is not closed runs to the end.
pub(crate) fn without_injected(message: &str) -> Cow<'_, str> {
    if NOTICES.iter().any(|notice| message.trim_start().starts_with(notice)) {
        return "".into();
    }
    let (mut said, mut rest) = (String::new(), message);
    while let Some((start, name)) =
        rest.match_indices('<').find_map(|(at, _)| Some((at, tag(&rest[at + 1..])?)))
    {
        said += &rest[..start];
        rest = rest[start..].split_once(&format!("</{name}>")).map_or("", |(_, after)| after);
    }
    if rest.len() == message.len() { message.into() } else { (said + rest).into() }
}

fn tag(inside: &str) -> Option<&str> {
    let is_part = |next: char| next.is_ascii_lowercase() || matches!(next, '-' | '_');
    let (name, rest) = inside.split_at(inside.find(|next| !is_part(next))?);
    let has_ending = name
        .rsplit_once(['-', '_'])
        .is_some_and(|(first, last)| first != "user" && is_one_of(last, TAG_ENDINGS));
    (rest.starts_with(['>', ' ']) && (has_ending || is_one_of(name, TAGS))).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_host_wrote_goes_and_what_a_person_wrote_stays() {
        for (message, said) in [
            ("<task-notification>Deploy done</task-notification>", ""),
            ("<teammate-message from=\"a\">Deploy it</teammate-message>", ""),
            ("<hook_context>Rules</hook_context>Fix it<system-reminder>Be", "Fix it"),
            ("Stop hook feedback:\nlint failed", ""),
            ("Is Vec<message> a <div>?", "Is Vec<message> a <div>?"),
        ] {
            assert_eq!(without_injected(message), said);
        }
    }
}
