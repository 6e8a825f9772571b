//! The requests and replies for which the engine takes or returns no single type of its own.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;
use wellkept::{
    Anchored, Conditions, EraseTarget, Error, FileEntry, Id, Memory, Moment, NewToken, Project,
    ReviewItem, Role, SpaceId, SpaceReview, SpaceSummary, Token,
};

/// Declares plain records that cross HTTP in both directions.
macro_rules! records {
    ($($record:item)+) => {
        $(
            #[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
            #[non_exhaustive]
            $record
        )+
    };
}

records! {
    /// Why a memory is forgotten.
    pub struct Forget {
        /// Kept with the archived memory.
        pub reason: Option<String>,
    }

    /// Which version to bring back.
    #[serde(deny_unknown_fields)]
    pub struct Restore {
        /// An earlier version; without it, the memory leaves the archive as it is.
        pub version: Option<u32>,
    }

    /// What is being approved.
    pub struct Approve {
        /// The version of the item's memory that the person saw. If it has another by now, nothing
        /// is approved.
        pub if_version: Option<u32>,
    }

    /// What came of answering review items.
    pub struct Answered {
        /// The memories that result, in the order of the answers.
        pub memories: Vec<Memory>,
    }

    /// A checkout whose team memory has been taken in.
    pub struct TeamLoaded {
        /// The value for `Wellkept-Checkout`.
        pub checkout: String,
    }

    /// Which memory to return.
    pub struct ShowKey {
        /// Its key.
        pub key: String,
    }

    /// The values of a field.
    pub struct Values {
        /// Each once, in the order of their arrival.
        pub values: Vec<Value>,
    }

    /// The records that expire later now.
    pub struct Renewed {
        /// Those that had expired, never do, or would do so later anyway are not among them.
        pub ids: Vec<Id>,
    }

    /// What to erase: exactly one of these, or `thread` and `where` together.
    #[serde(deny_unknown_fields)]
    pub struct Erase {
        /// A memory, a file or a task.
        pub id: Option<String>,
        /// A file, or a folder with all that is in it.
        pub path: Option<String>,
        /// A task, by its name.
        pub task: Option<String>,
        /// What was said in this conversation, in every project.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub thread: Option<String>,
        /// The memories whose `fields` meet these, in every project.
        #[serde(rename = "where", skip_serializing_if = "Option::is_none")]
        pub conditions: Option<Conditions>,
        /// The whole space, in every project.
        #[serde(default)]
        pub all: bool,
    }

    /// Which files to list.
    pub struct FilesFilter {
        /// The deleted ones, which can be restored, in place of the present ones.
        #[serde(default)]
        pub archived: bool,
    }

    /// Two projects to make one.
    pub struct MergeProjects {
        /// The project that goes.
        pub from: String,
        /// The project that stays, which may be a new name.
        pub into: String,
    }

    /// Confirms the erasure of a tenant.
    pub struct EraseTenant {
        /// The name of the token's own tenant.
        pub tenant: String,
    }

    /// The users whom a token may act as.
    pub struct Users {
        /// Their names.
        pub users: Vec<String>,
    }

    /// Whom to remove.
    #[serde(deny_unknown_fields)]
    pub struct RemoveUser {
        /// The user's name.
        pub user: String,
    }

    /// A tenant's tokens.
    pub struct Tokens {
        /// The oldest first, with those that no longer work.
        pub tokens: Vec<Token>,
    }

    /// A tenant's spaces.
    pub struct Spaces {
        /// The shared one, then by user.
        pub spaces: Vec<SpaceSummary>,
    }

    /// What awaits a person anywhere in a tenant.
    pub struct SpaceReviews {
        /// The oldest first.
        pub items: Vec<SpaceReview>,
    }

    /// How to import.
    pub(crate) struct ImportOptions {
        /// Report what would happen, and change nothing.
        #[serde(default)]
        pub dry_run: bool,
        /// Answer as soon as words find the memories, and encode them afterwards.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub background: bool,
    }

    /// How to export.
    pub(crate) struct ExportOptions {
        /// JSON Lines, unless it says otherwise.
        #[serde(default)]
        pub format: ExportFormat,
        /// Only this project's memories and tasks. The `Wellkept-Project` header narrows nothing.
        pub only_project: Option<String>,
    }

    /// The project of a checkout.
    pub struct Identified {
        /// Null if it cannot be told without `first_commit`.
        pub project: Option<String>,
    }

    /// What a client can check on its own disk.
    pub struct AnchoredMemories {
        /// The memories that have anchors in the current project.
        pub memories: Vec<Anchored>,
    }

    /// Every version of a memory.
    pub struct Versions {
        /// The oldest first.
        pub versions: Vec<Memory>,
    }

    /// What awaits a person.
    pub struct ReviewItems {
        /// Held memories, disputes, duplicates and contradictions.
        pub items: Vec<ReviewItem>,
    }

    /// The memory tool's files.
    pub struct Files {
        /// By path.
        pub files: Vec<FileEntry>,
    }

    /// The projects of a space.
    pub struct Projects {
        /// By name.
        pub projects: Vec<Project>,
        /// The present name of the project that the request named.
        pub current: Option<String>,
    }
}

/// What a new token is for.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CreateToken {
    /// What its holder may do.
    pub role: Role,
    /// Whose space it opens; without a user, the shared one.
    pub user: Option<String>,
    /// It belongs to an application, which names the user with each request.
    #[serde(default)]
    pub any_user: bool,
    /// Its holder, who must be a person, may also write the shared space.
    #[serde(default)]
    pub curator: bool,
    /// When it stops working.
    pub expires: Option<Moment>,
    /// A reminder of who has it.
    pub label: Option<String>,
}

impl CreateToken {
    /// A token for the shared space that never expires.
    pub fn new(role: Role) -> Self {
        Self { role, user: None, any_user: false, curator: false, expires: None, label: None }
    }

    pub(super) fn in_tenant(self, tenant: &str) -> Result<NewToken, Error> {
        let space = self
            .user
            .map_or_else(|| SpaceId::shared(tenant), |user| SpaceId::new(tenant, &user))?;
        let mut new = NewToken::new(space, self.role);
        (new.any_user, new.curator, new.expires, new.label) =
            (self.any_user, self.curator, self.expires, self.label);
        Ok(new)
    }
}

/// The input of a call to Anthropic's memory tool, as the model wrote it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[schema(value_type = std::collections::HashMap<String, Value>)]
pub struct ToolInput(pub Value);

impl TryFrom<Erase> for EraseTarget {
    type Error = Error;

    fn try_from(request: Erase) -> Result<Self, Error> {
        let Erase { id, path, task, thread, conditions, all } = request;
        let is_filtered = thread.is_some() || conditions.is_some();
        match (id, path, task, is_filtered, all) {
            (Some(id), None, None, false, false) => Ok(Self::Id(id)),
            (None, Some(path), None, false, false) => Ok(Self::Path(path)),
            (None, None, Some(name), false, false) => Ok(Self::Task(name)),
            (None, None, None, true, false) => Ok(Self::Matching { thread, conditions }),
            (None, None, None, false, true) => Ok(Self::All),
            _ => Err(Error::invalid(
                "name exactly one of `id`, `path`, `task` and `all`, or else `thread` or `where`",
            )),
        }
    }
}

/// The form of an export.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ExportFormat {
    /// JSON Lines, which an import reads back with nothing lost.
    #[default]
    Jsonl,
    /// A document for a person to read.
    Markdown,
}

/// Who a token says that its holder is.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Caller {
    /// The tenant.
    pub tenant: String,
    /// The user; null in the shared space.
    pub user: Option<String>,
    /// What the caller may do.
    pub role: Role,
}

/// The body of every refusal and failure.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub(crate) struct Failure {
    pub(crate) error: Error,
}
