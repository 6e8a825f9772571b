//! Private keys and access tokens, which are known by their own form.

use super::Finding;
use super::passwords::is_placeholder;
use super::pattern::{Candidate, Table, pattern};
use super::plain::Plain;

const PRIVATE_KEY: &str = "a private key";
pub(super) const TOKEN: &str = "an access token";

pub(super) fn find(plain: &Plain) -> Vec<Finding> {
    PATTERNS.find(&plain.text, &plain.lower)
}

pub(super) static PATTERNS: Table = Table::new(&[
    // The body may be indented, or have its line ends escaped. A block that was cut short is a key too.
    pattern!(PRIVATE_KEY,
        cues: "private key",
        finds: r"-{4,5} ?BEGIN [A-Z\d ]*PRIVATE KEY(?: BLOCK)? ?-{4,5}
            (?:(?:[\w\s+/=\\:,.()@>\x22']|-[\w ])*-{4,5} ?END [A-Z\d ]*-{4,5}
            |(?:\s+[\w-]+: .*)*(?:(?:\s|\\[rn])*[A-Za-z\d+/=]{16,})+)",
        check: has_key_material,
        yes: "-----BEGIN RSA PRIVATE KEY-----\n{64}\n{20}==\n-----END RSA PRIVATE KEY-----",
        no: "-----BEGIN RSA PRIVATE KEY-----\n...\n-----END RSA PRIVATE KEY-----"),
    pattern!(PRIVATE_KEY,
        cues: "age-secret-key-|private-lines",
        finds: r"AGE-SECRET-KEY-1\w{50,}|Private-Lines: \d+\s+((?:[A-Za-z\d+/=]{16,}\s+)*[A-Za-z\d+/=]{16,})",
        yes: "AGE-SECRET-KEY-1{58}", no: "AGE-SECRET-KEY-1..."),
    // Anthropic, OpenAI and the many services that follow them.
    pattern!(TOKEN,
        cues: "sk-",
        finds: r"\bsk-(?:(?:ant|proj|svcacct|admin|or|live|test)-[\w-]{16,}|[\w-]*[A-Za-z\d]{20}[\w-]*)",
        check: is_filled_in,
        yes: "sk-ant-api03-{40}", no: "sk-learn-pipeline-for-text-2"),
    pattern!(TOKEN,
        cues: "ghp_|gho_|ghu_|ghs_|ghr_|github_pat_|glpat-|glrt-|gldt-|glptt-",
        finds: r"\b(?:gh[pousr]_\w{20,}|github_pat_\w{20,}|gl(?:pat|rt|dt|ptt)-[\w-]{20,})",
        check: is_filled_in,
        yes: "ghp_{36}", no: "ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"),
    // Wellkept itself.
    pattern!(TOKEN,
        cues: "wkt_|wkk_",
        finds: r"\bwk[tk]_[A-Za-z\d]{32,}",
        check: is_filled_in,
        yes: "wkt_{48}", no: "wkt_geometry"),
    // Amazon Web Services.
    pattern!(TOKEN,
        cues: "akia|asia",
        finds: r"\bA[KS]IA[A-Z\d]{16}\b",
        yes: concat!("AKIA", "Q7B2M4ZP", "W6C3N5RT"), no: "ASIAPACIFIC"),
    // Google.
    pattern!(TOKEN,
        cues: "aiza|ya29.|gocspx-",
        finds: r"\b(?:AIza|ya29\.|GOCSPX-)[\w-]{24,}",
        check: is_filled_in,
        yes: "AIza{35}", no: "Aizawl"),
    // Slack.
    pattern!(TOKEN,
        cues: "xox|xapp-",
        finds: r"\b(?:xox[a-z]|xapp)-\d[\w-]{10,}",
        check: is_filled_in,
        yes: "xoxb-1234-{24}", no: "xoxb-your-bot-token"),
    // Whoever has the address of a webhook or a bot can post with it.
    pattern!(TOKEN,
        cues: "hooks.slack.com|/api/webhooks/|:aa",
        finds: r"hooks\.slack\.com/\w+/([\w/]{24,})|/api/webhooks/\d+/([\w-]{30,})|\d{8,10}:AA[\w-]{30,}",
        check: is_filled_in,
        yes: "https://hooks.slack.com/services/T{8}/B{8}/{24}", no: "https://hooks.slack.com/services/"),
    // Stripe, whose publishable keys are no secret.
    pattern!(TOKEN,
        cues: "k_live_|k_test_|whsec_",
        finds: r"\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z\d]{16,}",
        check: is_filled_in,
        yes: "sk_live_{24}", no: "pk_live_{24}"),
    // Package registries and model hosts.
    pattern!(TOKEN,
        cues: "npm_|pypi-|rubygems_|dckr_pat_|hf_|gsk_|r8_|xai-|pplx-|nvapi-",
        finds: r"\b(?:(?:npm_|rubygems_|hf_|gsk_|r8_|xai-|pplx-)[A-Za-z\d]{30,}|(?:pypi-Ag|dckr_pat_|nvapi-)[\w-]{24,})",
        check: is_filled_in,
        yes: "hf_{34}", no: "npm_config_registry"),
    // SendGrid, Shopify, DigitalOcean, Vault, Linear, Notion, Atlassian, Supabase, Grafana and Tailscale.
    pattern!(TOKEN,
        cues: "sg.|shpat_|shpss_|_v1_|hvs.|lin_api_|ntn_|atatt|sbp_|sb_secret_|glsa_|tskey-",
        finds: r"\b(?:SG\.[\w-]{16,}\.|shp(?:at|ss)_|do[por]_v1_|hvs\.|lin_api_|ntn_|ATATT|sbp_|sb_secret_|glsa_|tskey-)
            [\w=-]{24,}",
        check: is_filled_in,
        yes: "SG.{22}.{43}", no: "hvs.<token>"),
    // A JSON Web Token.
    pattern!(TOKEN,
        cues: "eyj",
        finds: r"\beyJ[\w-]{8,}=*\.[\w-]{8,}=*\.[\w.-]{7,}[\w-]",
        yes: "eyJ{17}.eyJ{30}.{43}", no: "eyJ{17}..."),
    pattern!(TOKEN,
        cues: "bearer|authorization",
        finds: r#"(?i)\b(?:bearer|authorization["']?[:=] *["']?(?:basic|token|bot)) +([\w.~+/-]{11,}[\w+/]=*)"#,
        check: is_opaque,
        yes: "Authorization: Bearer {32}", no: "Bearer authentication"),
    // The signature of a signed address.
    pattern!(TOKEN,
        cues: "sig=|signature=",
        finds: r"(?i)[?&](?:sig|x-amz-signature|x-goog-signature)=([\w%+/=-]{24,})",
        yes: "https://files.example/a?sv=1&sig={43}", no: "https://files.example/a?sig=none"),
]);

fn has_key_material(candidate: &Candidate) -> bool {
    candidate.value.split([' ', '\n', '-']).any(|run| run.len() >= 12)
}

/// Documentation shows a vendor's prefix with a blank to fill in.
fn is_filled_in(candidate: &Candidate) -> bool {
    let lower = candidate.value.to_ascii_lowercase();
    !["xxxxxxxx", "your-", "your_"].iter().any(|blank| lower.contains(blank))
}

/// Whether the value is a code, as opposed to a word or a name.
fn is_opaque(candidate: &Candidate) -> bool {
    looks_random(candidate.value) && !is_placeholder(candidate.value)
}

/// Whether `value` has digits, or changes case more often than a name in camel case does.
pub(super) fn looks_random(value: &str) -> bool {
    let pairs = value.as_bytes().windows(2);
    let humps =
        pairs.filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()).count();
    value.contains(|character: char| character.is_ascii_digit())
        || (humps >= 3 && humps * 6 >= value.len())
}
