//! Every operation, declared once.

use axum::http::Method;
use wellkept::*;

use super::{Load, Route, declare::operations, wire::*};
use crate::client::disk;

/// How many memories a page holds unless the caller says, and at most.
const USUAL_PAGE: usize = 100;
const LARGEST_PAGE: usize = 1000;

operations! {
    /// Saves a memory. The outcome says whether it was added, merged or held for review.
    #[route(POST "/v1/memories", Agent, Write)]
    #[before(disk::note_anchors)]
    fn remember(space, draft: Draft) -> Remembered {
        space.remember(draft)
    }

    /// Lists memories, the newest first. A page holds 100 unless `limit` says otherwise, and at
    /// most 1,000.
    #[route(GET "/v1/memories", Reader, Read)]
    fn list(space, filter: Filter) -> Page {
        let mut filter = filter;
        filter.limit = Some(filter.limit.unwrap_or(USUAL_PAGE).min(LARGEST_PAGE));
        space.list(&filter)
    }

    /// Returns one memory or file.
    #[route(GET "/v1/memories/{id}", Reader, Read)]
    #[after(disk::check_memory)]
    fn show(space, {id}) -> Memory {
        space.show(id)
    }

    /// Returns the memory that is in force under a key.
    #[route(GET "/v1/keys", Reader, Read)]
    #[after(disk::check_memory)]
    fn show_key(space, request: ShowKey) -> Memory {
        space.show_key(&request.key)
    }

    /// Lists the distinct values of one of the `fields`.
    #[route(GET "/v1/values", Reader, Read)]
    fn field_values(space, request: FieldValues) -> Values {
        Ok(Values { values: space.field_values(&request)? })
    }

    /// Changes a memory, keeping the previous version. What is not named stays as it is.
    #[route(PATCH "/v1/memories/{id}", Agent, Write)]
    fn edit(space, {id}, edit: Edit) -> Memory {
        space.edit(id, edit)
    }

    /// Archives a memory. `restore` undoes it.
    #[route(DELETE "/v1/memories/{id}", Agent, Write)]
    fn forget(space, {id}, request: Forget) -> Memory {
        space.forget(id, request.reason.as_deref())
    }

    /// Brings a memory back from the archive, or to an earlier version. Of one that the judge
    /// superseded, merged or marked, it says for good that the judge was wrong.
    #[route(POST "/v1/memories/{id}/restore", Agent, Write)]
    fn restore(space, {id}, request: Restore) -> Memory {
        space.restore(id, request.version)
    }

    /// Puts off the expiry of records, without making a version.
    #[route(POST "/v1/renew", Agent, Write)]
    fn renew(space, renewal: Renewal) -> Renewed {
        Ok(Renewed { ids: space.renew(&renewal)? })
    }

    /// Returns every version of a memory.
    #[route(GET "/v1/memories/{id}/history", Reader, Read)]
    fn history(space, {id}) -> Versions {
        Ok(Versions { versions: space.history(id)? })
    }

    /// Lists what became true, changed or ended, the latest first.
    #[route(GET "/v1/changes", Reader, Bulk)]
    fn changes(space, filter: ChangeFilter) -> Changes {
        space.changes(&filter)
    }

    /// Finds memories by meaning and by words. It returns nothing when nothing is related.
    #[route(POST "/v1/recall", Reader, Read)]
    #[after(disk::check_hits)]
    fn recall(space, query: Query) -> Recalled {
        space.recall(&query)
    }

    /// Returns what an agent is given without asking, within a budget of tokens.
    #[route(POST "/v1/briefing", Reader, Read)]
    fn briefing(space, request: BriefingRequest) -> Briefing {
        space.briefing(&request)
    }

    /// Answers an event in an agent's conversation with what to put in its context. It remembers
    /// what each conversation has been given, so that nothing is said twice.
    #[route(POST "/v1/events", Reader, Write)]
    fn on_event(space, event: Event) -> Injection {
        space.on_event(&event)
    }

    /// Keeps what a later conversation will need from this one, and puts it into use at once. Send a
    /// whole conversation, or each exchange as it happens under one `thread`.
    #[route(POST "/v1/learn", Agent, Bulk)]
    fn learn(space, request: CaptureRequest) -> Captured {
        space.learn(&request)
    }

    /// Proposes what a later conversation will need from this one. Capturing the same messages
    /// again adds nothing.
    #[route(POST "/v1/capture", Agent, Bulk)]
    fn capture(space, request: CaptureRequest) -> Captured {
        space.capture(&request)
    }

    /// Runs one command of Anthropic's memory tool, as an agent. A command that fails is still
    /// answered with 200, and `is_error`.
    #[route(POST "/v1/tool", Reader, Write)]
    fn tool(space, input: ToolInput) -> ToolReply {
        Ok(space.tool(input.0))
    }

    /// Lists the memory tool's files.
    #[route(GET "/v1/files", Reader, Read)]
    fn files(space, filter: FilesFilter) -> Files {
        Ok(Files { files: space.files(filter.archived)? })
    }

    /// Starts, changes, reads, lists or closes tasks, as `action` says.
    #[route(POST "/v1/tasks", Reader, Write)]
    #[before(disk::note_commit)]
    fn task(space, request: TaskRequest) -> TaskReply {
        space.task(request)
    }

    /// Lists what awaits a person.
    #[route(GET "/v1/review", Person, Read)]
    fn review(space) -> ReviewItems {
        Ok(ReviewItems { items: space.review()? })
    }

    /// Answers several review items, all or none.
    #[route(POST "/v1/review", Person, Write)]
    fn answer(space, answers: Answers) -> Answered {
        Ok(Answered { memories: space.answer(&answers)? })
    }

    /// Accepts a review item.
    #[route(POST "/v1/review/{id}/approve", Person, Write)]
    fn approve(space, {id}, request: Approve) -> Memory {
        space.approve(id, request.if_version)
    }

    /// Turns a review item down.
    #[route(POST "/v1/review/{id}/reject", Person, Write)]
    fn reject(space, {id}) -> Memory {
        space.reject(id)
    }

    /// Destroys a memory, a file, a task, what matches a filter, or the whole space. It cannot be undone.
    #[route(POST "/v1/erase", Person, Write)]
    fn erase(space, request: Erase) -> Receipt {
        space.erase(&EraseTarget::try_from(request)?)
    }

    /// Lists the projects that have memories or tasks.
    #[route(GET "/v1/projects", Reader, Read)]
    fn projects(space) -> Projects {
        Ok(Projects { projects: space.projects()?, current: space.project().map(Into::into) })
    }

    /// Moves everything in one project to another.
    #[route(POST "/v1/projects/merge", Person, Write)]
    fn merge_projects(space, request: MergeProjects) -> ProjectMerge {
        space.merge_projects(&request.from, &request.into)
    }

    /// Tells which project a git checkout on the caller's disk belongs to.
    #[route(POST "/v1/projects/identify", Reader, Read)]
    fn identify_project(space, marks: Marks) -> Identified {
        Ok(Identified { project: space.identify_project(&marks)? })
    }

    /// Lists the files and symbols that memories name, for the caller to check on its own disk.
    #[route(GET "/v1/anchors", Reader, Bulk)]
    fn anchored(space) -> AnchoredMemories {
        Ok(AnchoredMemories { memories: space.anchored()? })
    }

    /// Marks what has gone stale, from what the caller reports. A server reads no file and
    /// fetches no URL.
    #[route(POST "/v1/verify", Reader, Bulk)]
    #[before(disk::report_anchors)]
    fn verify(space, request: Verification) -> VerifyReport {
        space.verify(&request)
    }

    /// Exchanges changes with other machines, through the folder that whoever runs the store has named.
    #[route(POST "/v1/sync", Person, Bulk)]
    fn sync(space, request: SyncRequest) -> SyncReport {
        space.sync(&request)
    }

    /// Returns the file with which a memory is shared with the team, for the caller to put into its
    /// repository. From an agent it is a proposal, which awaits review.
    #[route(POST "/v1/memories/{id}/share", Agent, Write)]
    #[after(disk::save_shared)]
    fn share(space, {id}) -> Shared {
        space.share(id)
    }

    /// Names the file that the caller is to remove so that a memory is no longer shared.
    #[route(POST "/v1/memories/{id}/unshare", Person, Write)]
    #[after(disk::save_shared)]
    fn unshare(space, {id}) -> Shared {
        space.unshare(id)
    }

    /// Takes the files of a checkout's `.wellkept` folder. Requests that name the checkout in
    /// `Wellkept-Checkout` then read them as the team's memory.
    #[route(PUT "/v1/team", Reader, Read)]
    fn load_team(space, folder: TeamFolder) -> TeamLoaded {
        space.load_team(&folder).map(|()| TeamLoaded { checkout: folder.checkout })
    }

    /// Returns the team's memory, with what waits for the person to accept it.
    #[route(GET "/v1/team", Reader, Bulk)]
    #[after(disk::check_team)]
    fn team(space) -> Team {
        space.team()
    }

    /// Accepts the team's memory as it now stands.
    #[route(POST "/v1/team/trust", Person, Bulk)]
    #[after(disk::check_team)]
    fn trust(space, request: TrustRequest) -> Team {
        space.trust(&request).and_then(|()| space.team())
    }

    /// Judges what waits for the judge, archives what is expired or idle, and condenses old episodes.
    #[route(POST "/v1/upkeep", Person, Bulk)]
    fn upkeep(space, request: UpkeepRequest) -> UpkeepReport {
        space.upkeep(&request)
    }

    /// Says what is stored, for how long, who can see it and how to delete it.
    #[route(GET "/v1/policy", Reader, Read)]
    fn policy(space) -> Policy {
        Ok(space.policy())
    }

    /// Returns the caller's tenant, user and role.
    #[route(GET "/v1/caller", Reader, Read)]
    fn caller(space) -> Caller {
        let (tenant, user) = (space.id().tenant().into(), space.id().user().map(Into::into));
        Ok(Caller { tenant, user, role: space.role() })
    }

    /// Lists the users whom the token may name in `Wellkept-User`, as far as they were ever written to.
    #[route(GET "/v1/users", Person, Bulk)]
    fn users(space) -> Users {
        Ok(Users { users: space.users()? })
    }

    /// Counts what is stored, and how healthy it is.
    #[route(GET "/v1/stats", Reader, Read)]
    fn stats(space) -> Stats {
        space.stats()
    }

    /// Lists who changed what, the latest first.
    #[route(GET "/v1/audit", Person, Read)]
    fn audit(space, filter: AuditFilter) -> AuditPage {
        space.audit(&filter)
    }

    /// Rebuilds the search index, and encodes what the model has not yet seen.
    #[route(POST "/v1/reindex", Person, Bulk)]
    fn reindex(space) -> Reindexed {
        space.reindex(&|_, _| {})
    }

    /// Lists the tenant's spaces. An admin reaches one by naming its user in `Wellkept-User`.
    #[route(GET "/v1/admin/spaces", Admin, Bulk)]
    fn tenant_spaces(space) -> Spaces {
        Ok(Spaces { spaces: space.tenant_spaces()? })
    }

    /// Lists what awaits a person anywhere in the tenant. An item is answered in its user's space.
    #[route(GET "/v1/admin/review", Admin, Bulk)]
    fn tenant_review(space) -> SpaceReviews {
        Ok(SpaceReviews { items: space.tenant_review()? })
    }

    /// Returns what the tenant's admins have decided for all its spaces.
    #[route(GET "/v1/admin/policy", Admin, Read)]
    fn tenant_policy(space) -> TenantPolicy {
        space.tenant_policy()
    }

    /// Replaces the tenant's policy. It applies at once, on every replica.
    #[route(PUT "/v1/admin/policy", Admin, Write)]
    fn set_tenant_policy(space, policy: TenantPolicy) -> TenantPolicy {
        space.set_tenant_policy(&policy).map(|()| policy)
    }

    /// Lists the tenant's tokens without their secrets, each with its last use.
    #[route(GET "/v1/admin/tokens", Admin, Read)]
    fn tokens(space) -> Tokens {
        Ok(Tokens { tokens: space.tokens()? })
    }

    /// Makes a token. The reply has the only copy of its secret.
    #[route(POST "/v1/admin/tokens", Admin, Bulk)]
    fn create_token(space, request: CreateToken) -> IssuedToken {
        space.create_token(&request.in_tenant(space.id().tenant())?)
    }

    /// Stops a token from working, on every replica at once.
    #[route(DELETE "/v1/admin/tokens/{id}", Admin, Bulk)]
    fn revoke_token(space, {id}) -> Token {
        space.revoke_token(id)
    }

    /// Lists the tenant's record of access, the latest first: reads of another user's space, exports,
    /// refusals, erasures, and changes of tokens and policy.
    #[route(GET "/v1/admin/audit", Admin, Read)]
    fn tenant_audit(space, filter: AccessFilter) -> AccessPage {
        space.tenant_audit(&filter)
    }

    /// Destroys a user's memory, tokens and name. It cannot be undone.
    #[route(POST "/v1/admin/users/remove", Admin, Bulk)]
    fn remove_user(space, request: RemoveUser) -> Receipt {
        space.remove_user(&request.user)
    }

    /// Destroys every space of the tenant, its policy and its tokens. It cannot be undone.
    #[route(POST "/v1/admin/erase", Admin, Bulk)]
    fn erase_tenant(space, request: EraseTenant) -> TenantReceipt {
        if request.tenant != space.id().tenant() {
            return Err(Error::invalid("to confirm, set `tenant` to the name of the token's tenant"));
        }
        space.erase_tenant()
    }
}

// The two operations that stream are served by hand.

pub(crate) static IMPORT: Route = Route {
    name: "import",
    about: "Brings memories in from JSON Lines. Each line is a draft or a line of an export. A bad \
        line is reported and the rest is kept; importing the same again adds nothing.",
    method: Method::POST,
    path: "/v1/import",
    role: Role::Agent,
    load: Load::Bulk,
};

pub(crate) static EXPORT: Route = Route {
    name: "export",
    about: "Returns the whole space. `import` reads its JSON Lines back with nothing lost.",
    method: Method::GET,
    path: "/v1/export",
    role: Role::Reader,
    load: Load::Bulk,
};
