// Generated from the OpenAPI document by clients/generate.py. Do not edit.

export type paths = Record<string, never>;
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        /** @enum {string} */
        AccessAction: "entered" | "exported" | "refused" | "token_created" | "token_revoked" | "policy_changed" | "erased" | "user_removed";
        /** @description One entry in a tenant's record of access. It never holds a memory's words. */
        AccessEntry: {
            /**
             * Format: date-time
             * @description When it happened.
             */
            at: string;
            /** @description What happened. */
            action: components["schemas"]["AccessAction"];
            /** @description The id of the caller's token, `sso:` and a hash for a single sign-on, or `operator` at the store itself. */
            actor: string;
            /** @description The user whose token or sign-on it was. */
            by: string | null;
            /** @description The user whose space or token it concerns. */
            user: string | null;
            /** @description The route that was called, the id of a token or a receipt, or the new policy. */
            detail: string | null;
            /** @description The request's id, as the server's log has it. */
            request: string | null;
        };
        /** @description A page of a tenant's record of access, the newest first. */
        AccessPage: {
            /** @description The entries. */
            entries: components["schemas"]["AccessEntry"][];
            /** @description If there are more, the value for `AccessFilter::after`. */
            next: string | null;
        };
        /** @description Something that existed when a memory was written. If it goes or changes, the memory is stale. */
        Anchor: {
            /** @description What it is. */
            kind: components["schemas"]["AnchorKind"];
            /** @description The path, identifier, flag or URI. */
            name: string;
            /** @description The file in which it was last seen, which is where a check looks first. */
            seen_in?: string | null;
            /** @description For an origin, its content hash or revision when it was read. */
            revision?: string | null;
            /** @description The project in whose files it was seen, if that is not the memory's own. */
            checkout?: string | null;
            /** @description The latest check found it gone. */
            lost?: boolean;
            /** @description The other hash or revision that the latest check found. */
            changed_to?: string | null;
            /** @description For a file that is gone, the path to which git says that it was renamed. */
            renamed_to?: string | null;
        };
        /** @enum {string} */
        AnchorKind: "file" | "symbol" | "flag" | "origin" | "revision";
        /** @description A memory's anchors, on their way to a remote client or back from it. */
        Anchored: {
            /** @description The memory. */
            id: components["schemas"]["Id"];
            /**
             * Format: int32
             * @description Its version. A report on an earlier one is passed over.
             */
            version: number;
            /** @description Those of its anchors that were seen in the client's project. */
            anchors: components["schemas"]["Anchor"][];
        };
        /** @description What a client can check on its own disk. */
        AnchoredMemories: {
            /** @description The memories that have anchors in the current project. */
            memories: components["schemas"]["Anchored"][];
        };
        /** @description What came of answering review items. */
        Answered: {
            /** @description The memories that result, in the order of the answers. */
            memories: components["schemas"]["Memory"][];
        };
        /** @description Answers to several review items, each named by its id or its memory's. */
        Answers: {
            /** @description The items to accept. */
            approve?: string[];
            /** @description The items to turn down. */
            reject?: string[];
            /** @description The current project. Without one, only global memories are seen. */
            project?: string | null;
        };
        /** @description What is being approved. */
        Approve: {
            /**
             * Format: int32
             * @description The version of the item's memory that the person saw. If it has another by now, nothing is approved.
             */
            if_version?: number | null;
            /** @description The current project. Without one, only global memories are seen. */
            project?: string | null;
        };
        /** @description One change. It holds ids and never content. */
        AuditEntry: {
            /**
             * Format: date-time
             * @description When it was made.
             */
            at: string;
            /** @description Who made it. */
            actor: string;
            /** @description What was done, such as `added`, `approved` or `erased`. */
            action: string;
            /** @description What it was done to; for `wiped`, the id of the receipt. */
            subject: components["schemas"]["Id"];
        };
        /** @description A page of the audit trail, the newest first. */
        AuditPage: {
            /** @description The entries. */
            entries: components["schemas"]["AuditEntry"][];
            /** @description If there are more, the value for `AuditFilter::after`. */
            next: string | null;
        };
        /** @description Text for an agent's context. */
        Briefing: {
            /** @description Whole entries only; empty if there is nothing to say, or no room to say it. */
            text: string;
            /** @description An estimate of its tokens, on the safe side. */
            tokens: number;
            /** @description How many memories and tasks there was no room for. */
            omitted: number;
            /** @description The memories that are given in full, and so need not be given again. */
            delivered: components["schemas"]["Id"][];
            /** @description What is degraded, such as search by meaning. */
            warnings: string[];
        };
        /** @description What to brief an agent for. */
        BriefingRequest: {
            /** @description The most tokens to use; the default is in the settings. */
            budget?: number | null;
            /** @description The user's prompt. The memories that clearly apply to it are added in full. */
            prompt?: string | null;
            as_of?: components["schemas"]["Moment"] | null;
            /** @description The current project. Without one, only global memories are seen. */
            project?: string | null;
        };
        /** @description Who a token says that its holder is. */
        Caller: {
            /** @description The tenant. */
            tenant: string;
            /** @description The user; null in the shared space. */
            user: string | null;
            /** @description What the caller may do. */
            role: components["schemas"]["Role"];
        };
        /** @description A conversation to capture from. */
        CaptureRequest: {
            /** @description What was said, in order. */
            messages: components["schemas"]["Message"][];
            /** @description Names the conversation. What is kept says that it was said there. */
            thread?: string | null;
            /** @description Exact values that each memory gets, to filter by. */
            fields?: {
                [key: string]: unknown;
            };
            /** @description For a program that keeps scopes of its own: whatever is found becomes a fact of the current project, there is no "last time", and the messages count as newly said. A short message on its own is a note, of which every statement is kept. */
            facts_only?: boolean;
            /** @description Also store every turn, as an episode. */
            episodes?: boolean;
            /** @description The conversation is over, so learning leaves its episode even if it had only one exchange. */
            ended?: boolean;
            /** @description Report what would happen, and change nothing. */
            dry_run?: boolean;
            /** @description The current project. Without one, only global memories are seen. */
            project?: string | null;
        };
        /** @description What `Space::learn` or `Space::capture` did. */
        Captured: {
            /** @description How many turns of the user and the agent there were. */
            turns: number;
            /** @description What was found worth keeping, and not known before. */
            proposals: components["schemas"]["Proposal"][];
            /** @description How much of what was found was already known, waiting or turned down. */
            unchanged: number;
            /** @description How many turns were newly stored as episodes. */
            episodes: number;
            /** @description How many turns had a secret masked. */
            masked: number;
            /** @description What was left out or is degraded. */
            warnings: string[];
        };
        /** @description A fact, procedure, rule or profile entry that began, changed or ended. */
        Change: {
            /**
             * Format: date-time
             * @description When it was said, or when it expired or was forgotten.
             */
            at: string;
            before: components["schemas"]["Memory"] | null;
            after: components["schemas"]["Memory"] | null;
        };
        /** @description Changes, the latest first. */
        Changes: {
            /** @description The changes. */
            changes: components["schemas"]["Change"][];
        };
        /** @description The two answers to a review item, named by their outcomes. */
        Choices: {
            /** @description What approving does. */
            approve: string;
            /** @description What rejecting does. */
            reject: string;
        };
        /** @description How far the removal of erased text from the store's files and backups has got. */
        CleanUp: {
            /** @description No trace is left in the files that Wellkept manages. */
            complete: boolean;
            /** @description What stands in the way, and anything else that a person should know. */
            notes: string[];
        };
        /** @description What a memory's `fields` must hold: a value, or operators such as `$gte`, for each. A query string takes it as JSON, or as one comparison such as `stars>=4`. */
        Conditions: {
            [key: string]: unknown;
        };
        /** @description One signal's part in a score. */
        Contribution: {
            /** @description What was measured. */
            signal: components["schemas"]["Signal"];
            /**
             * Format: double
             * @description The measurement.
             */
            value: number;
            /**
             * Format: double
             * @description The measurement times the signal's weight. The score rises with the sum of these.
             */
            points: number;
        };
        /** @description What a new token is for. */
        CreateToken: {
            /** @description What its holder may do. */
            role: components["schemas"]["Role"];
            /** @description Whose space it opens; without a user, the shared one. */
            user?: string | null;
            /** @description It belongs to an application, which names the user with each request. */
            any_user?: boolean;
            /** @description Its holder, who must be a person, may also write the shared space. */
            curator?: boolean;
            expires?: components["schemas"]["Moment"] | null;
            /** @description A reminder of who has it. */
            label?: string | null;
            /** @description The current project. Without one, only global memories are seen. */
            project?: string | null;
        };
        /** @description The days that a phrase such as "next week" stood for. */
        DateSpan: {
            /** @description The words, as written. */
            phrase: string;
            /**
             * Format: date
             * @description The first day.
             */
            from: string;
            /**
             * Format: date
             * @description The last day, inclusive.
             */
            to: string;
        };
        /** @description Something to remember. Only `text` is required; the fields mean what they do on a `Memory`. */
        Draft: {
            /** @description The knowledge itself. */
            text: string;
            kind?: components["schemas"]["Kind"] | null;
            /** @description Names a fact that has one answer: a later value under the same key replaces this one. */
            key?: string | null;
            source?: components["schemas"]["Source"] | null;
            /** @description A short name for the briefing's index. */
            title?: string | null;
            /** @description The reason behind it. */
            why?: string | null;
            /** @description When it applies. */
            applies?: string | null;
            trigger?: components["schemas"]["Trigger"] | null;
            /** @description Labels to filter by. */
            tags?: string[];
            /** @description Values that must stay exact. */
            fields?: {
                [key: string]: unknown;
            };
            /** @description Always brief it in full, and never archive it. */
            pinned?: boolean;
            at?: components["schemas"]["Moment"] | null;
            expires?: components["schemas"]["Moment"] | null;
            origin?: components["schemas"]["Origin"] | null;
            /** @description For a remote client to set, with `Workspace::note`. A space that has the project's files notes its own. */
            anchors?: components["schemas"]["Anchor"][];
            /** @description Defaults to the current project. */
            project?: string | null;
            /** @description Who said it. */
            speaker?: string | null;
            /** @description The conversation that it is a turn of. */
            thread?: string | null;
            /** @description The caller's own label, never interpreted. */
            ref?: string | null;
            /** @description The id of the memory that this corrects. */
            replaces?: string | null;
        };
        /** @description Something that is no longer what a task recorded. */
        Drift: {
            /** @description The source's URI; `None` for the git commit. */
            source: string | null;
            /** @description The latest note that rests on the source. */
            note: number | null;
            /** @description The revision, content hash or commit that was recorded. */
            was: string;
            /** @description What it is now; `None` for a file that is gone. */
            now: string | null;
        };
        /** @description A value that is no longer true. */
        Earlier: {
            /** @description What it said; of a long text, the beginning. */
            text: string;
            /**
             * Format: date-time
             * @description When it was said.
             */
            from: string;
            /**
             * Format: date-time
             * @description When its successor was said.
             */
            until: string;
            /** @description Its memory. Of an earlier version, that is the hit's own. */
            id: components["schemas"]["Id"];
        };
        /** @description The fields to change; the rest stay. An empty string clears an optional text. */
        Edit: {
            /** @description New text. It counts as said now, by the editor, unless `at` or `source` say otherwise. */
            text?: string | null;
            kind?: components["schemas"]["Kind"] | null;
            /** @description A new key. */
            key?: string | null;
            source?: components["schemas"]["Source"] | null;
            /** @description A new title. */
            title?: string | null;
            /** @description A new reason. */
            why?: string | null;
            /** @description A new condition. */
            applies?: string | null;
            /** @description The whole new list of tags. */
            tags?: string[] | null;
            /** @description The whole new set of exact values. */
            fields?: {
                [key: string]: unknown;
            } | null;
            /** @description Pin or unpin. */
            pinned?: boolean | null;
            at?: components["schemas"]["Moment"] | null;
            expires?: components["schemas"]["Moment"] | null;
            origin?: components["schemas"]["Origin"] | null;
            /** @description The project to move it to. */
            project?: string | null;
            /**
             * Format: int32
             * @description Refuse unless the memory is still at this version.
             */
            if_version?: number | null;
        };
        /** @description What to erase: exactly one of these, or `thread` and `where` together. */
        Erase: {
            /** @description A memory, a file or a task. */
            id?: string | null;
            /** @description A file, or a folder with all that is in it. */
            path?: string | null;
            /** @description A task, by its name. */
            task?: string | null;
            /** @description What was said in this conversation, in every project. */
            thread?: string | null;
            where?: components["schemas"]["Conditions"] | null;
            /** @description The whole space, in every project. */
            all?: boolean;
            /** @description The current project. Without one, only global memories are seen. */
            project?: string | null;
        };
        /** @description Confirms the erasure of a tenant. */
        EraseTenant: {
            /** @description The name of the token's own tenant. */
            tenant: string;
            /** @description The current project. Without one, only global memories are seen. */
            project?: string | null;
        };
        /** @description A failure, with a message that names the cause and the remedy and never repeats a secret. */
        Error: {
            code: components["schemas"]["ErrorCode"];
            message: string;
        };
        /** @enum {string} */
        ErrorCode: "invalid" | "sensitive" | "too_large" | "not_found" | "conflict" | "forbidden" | "unauthenticated" | "rate_limited" | "unavailable" | "internal";
        /** @description Something that happened in a host. */
        Event: {
            /** @description What happened. */
            stage: components["schemas"]["Stage"];
            /** @description The host's name for the conversation. Without one, a memory may be given more than once. */
            conversation?: string | null;
            /** @description The user's words, at `Stage::Prompt`. */
            prompt?: string | null;
            /** @description Their prompt before that, on which a terse one may lean. */
            earlier_prompt?: string | null;
            /** @description The shell command, at `Stage::Action`. */
            command?: string | null;
            /** @description The files that it changes, from the top of the project. */
            paths?: string[];
            /** @description Its output, if it may have failed. */
            error?: string | null;
            /** @description The most tokens that the host accepts, where that is less than the settings allow. */
            budget?: number | null;
            /** @description The current project. Without one, only global memories are seen. */
            project?: string | null;
        };
        /**
         * @description The form of an export.
         * @enum {string}
         */
        ExportFormat: "jsonl" | "markdown";
        /** @description The body of every refusal and failure. */
        Failure: {
            error: components["schemas"]["Error"];
        };
        /** @description A file without its text, which `Space::show` gives. */
        FileEntry: {
            /** @description Stays the same through edits and renames. */
            id: components["schemas"]["Id"];
            /** @description Where it is, under `/memories`. */
            path: string;
            /** @description The size of its text. */
            bytes: number;
            /** @description A pending file is open to the memory tool, but not to recall. */
            status: components["schemas"]["Status"];
            /**
             * Format: date-time
             * @description When it last changed.
             */
            updated: string;
        };
        /** @description The memory tool's files. */
        Files: {
            /** @description By path. */
            files: components["schemas"]["FileEntry"][];
        };
        /** @description A memory that a search found. */
        Hit: components["schemas"]["Memory"] & {
            /**
             * Format: double
             * @description Between 0 and 1; higher is more relevant.
             */
            score: number;
            /** @description The part of a long text that matched. */
            passage?: string;
            /** @description The first and last line of a file's passage, counted from 1. */
            lines?: number[];
            /** @description What made the score, the largest part first, if the query asked. */
            explain?: components["schemas"]["Contribution"][];
            /** @description Up to ten values that this one took the place of, the latest first. */
            earlier?: components["schemas"]["Earlier"][];
        };
        /** @enum {string} */
        Hold: "external" | "steering" | "rule" | "pin" | "dispute" | "policy";
        /**
         * @description Names a memory, a file, a task, a review item or a receipt.
         * @example 7k2m9qx4tbwd
         */
        Id: string;
        /** @description The project of a checkout. */
        Identified: {
            /** @description Null if it cannot be told without `first_commit`. */
            project: string | null;
        };
        /** @description The days without use after which an episode is condensed, and anything else archived; 0 is never. */
        IdleDays: {
            /**
             * Format: int32
             * @description For a fact.
             */
            fact?: number;
            /**
             * Format: int32
             * @description For a procedure.
             */
            procedure?: number;
            /**
             * Format: int32
             * @description For an episode.
             */
            episode?: number;
            /**
             * Format: int32
             * @description For a summary.
             */
            summary?: number;
            /**
             * Format: int32
             * @description For a file of the memory tool.
             */
            file?: number;
        };
        /** @description An entry that could not be imported. */
        ImportFailure: {
            /** @description Where it is, such as `notes.jsonl:12`. */
            at: string;
            /** @description What is wrong with it. */
            message: string;
        };
        /** @description What an import did, or in a dry run would do. */
        ImportReport: {
            /** @description New memories. */
            added: number;
            /** @description New values for stored keys, and passages that were edited in their notes. */
            updated: number;
            /** @description Archived, since their passages have gone from their notes. */
            removed?: number;
            /** @description Already there, in any status. */
            unchanged: number;
            /** @description Disagreed with what the user said, and went to review. */
            kept: number;
            /** @description Wait for a person. */
            held: number;
            /** @description Had a secret masked. Each is also counted under its outcome. */
            masked: number;
            /** @description How many memories of the space now wait for the judge, which upkeep runs. */
            unjudged?: number;
            /** @description How many passages of the space have yet to be encoded, if the import did not wait for that. */
            unencoded?: number;
            /** @description The entries that could not be imported, up to a thousand. */
            failed: components["schemas"]["ImportFailure"][];
            /** @description How many more failed than are listed. */
            more_failed: number;
            /** @description What is degraded or was passed over. */
            warnings: string[];
        };
        /** @description What to pass on after an `Event`. */
        Injection: {
            /** @description For the agent's context; often empty. */
            text: string;
            /** @description An estimate of its tokens, on the safe side. */
            tokens: number;
            /** @description The memories that it gives in full. */
            delivered: components["schemas"]["Id"][];
            /** @description Lines for the user, and not for the agent. */
            notices: string[];
            /** @description The settings ask for the conversation to be sent to `Space::capture` now. */
            capture: boolean;
            /** @description The same for `Space::learn`. */
            learn?: boolean;
            /** @description What is degraded, such as search by meaning. */
            warnings: string[];
        };
        /** @description A new token, with the only copy of its secret. */
        IssuedToken: components["schemas"]["Token"] & {
            /** @description What its holder sends. */
            token: string;
        };
        /** @description One step of a task's plan. */
        Item: {
            /** @description Counts from 1. */
            number: number;
            /** @description What is to be done. */
            text: string;
            /** @description How far it has got. */
            status: components["schemas"]["ItemStatus"];
            /** @description The steps that an imported feature lists. */
            steps: string | null;
            /** @description Identifies the entry of `feature_list.json` that it came from. */
            feature: string | null;
            /** @description Every change of its status, the oldest first. */
            changes: components["schemas"]["ItemChange"][];
        };
        /** @description A change of an item's status. */
        ItemChange: {
            /** @description The status that the item was given. */
            status: components["schemas"]["ItemStatus"];
            /** @description What shows that it is finished. */
            evidence: string | null;
            /** @description Why it was blocked, reopened or removed. */
            why: string | null;
            /** @description Who changed it. */
            writer: components["schemas"]["Writer"];
            /** @description The git commit at that time. */
            commit: string | null;
            /**
             * Format: date-time
             * @description When.
             */
            at: string;
        };
        /** @enum {string} */
        ItemStatus: "todo" | "doing" | "blocked" | "done" | "verified" | "removed";
        /** @enum {string} */
        Kind: "profile" | "rule" | "fact" | "procedure" | "episode" | "summary" | "file" | "record";
        /** @description What a git checkout, or another folder of a project, is recognised by. */
        Marks: {
            /** @description The address of its remote, as `host/owner/name`. */
            remote?: string | null;
            /** @description A hash that stands for its place on the disk. */
            place: string;
            /** @description The name of its folder. */
            name: string;
            /** @description Absent until it has been looked for, and empty if there is none. */
            first_commit?: string | null;
            /** @description `remote` without shorthands and aliases. It is looked for with the first commit. */
            canonical_remote?: string | null;
            /** @description The `place` that its folder had before it was put under git. */
            former_place?: string | null;
            /** @description The current project. Without one, only global memories are seen. */
            project?: string | null;
        };
        /** @description A stored memory, at one version. */
        Memory: {
            /** @description Stays the same through every change. */
            id: components["schemas"]["Id"];
            /** @description The knowledge itself, as written. */
            text: string;
            /** @description What it holds. */
            kind: components["schemas"]["Kind"];
            /** @description Names a fact that has one answer. */
            key: string | null;
            /** @description Where the knowledge came from. */
            source: components["schemas"]["Source"];
            /** @description A short name for the briefing's index; without one, the start of the text is used. */
            title: string | null;
            /** @description The reason behind it. */
            why: string | null;
            /** @description When it applies. */
            applies: string | null;
            trigger: components["schemas"]["Trigger"] | null;
            /** @description Labels to filter by. */
            tags: string[];
            /** @description Values that must stay exact. */
            fields: {
                [key: string]: unknown;
            };
            /** @description Always briefed in full, and never archived by upkeep. */
            pinned: boolean;
            /**
             * Format: date-time
             * @description When it was said or happened.
             */
            at: string;
            /**
             * Format: int32
             * @description The speaker's offset from UTC at that time, in seconds.
             */
            utc_offset: number;
            /** @description No time was given, so `at` is the time of writing. */
            undated: boolean;
            /**
             * Format: date-time
             * @description The latest date on which it is known to have been said again.
             */
            said_again?: string;
            /**
             * Format: date-time
             * @description After this instant it is never recalled.
             */
            expires: string | null;
            /**
             * Format: date-time
             * @description From when it was true, which is when it was said.
             */
            valid_from?: string;
            /**
             * Format: date-time
             * @description Until when it was true: when its successor was said, or when it expired. `None` while it is current.
             */
            valid_until?: string | null;
            origin: components["schemas"]["Origin"] | null;
            /** @description The files, symbols and flags that it names, and its origin, as they were found on disk. */
            anchors?: components["schemas"]["Anchor"][];
            /** @description The project that it belongs to; with none, it is seen from every project. */
            project: string | null;
            /** @description Who said it. */
            speaker: string | null;
            /** @description The conversation that it is a turn of. */
            thread: string | null;
            /** @description The caller's own label, never interpreted. */
            ref: string | null;
            /** @description Where a file is, under `/memories`. */
            path: string | null;
            replaces: components["schemas"]["Id"] | null;
            superseded_by?: components["schemas"]["Id"] | null;
            /** @description The memory that says the same, and that this one was merged into. */
            duplicate_of?: components["schemas"]["Id"];
            /** @description For a summary, the episodes that it was made from. They are in the archive. */
            condenses?: components["schemas"]["Id"][];
            /** @description Whether it is in use. */
            status: components["schemas"]["Status"];
            hold: components["schemas"]["Hold"] | null;
            /** @description Why it was archived. */
            archived_because: string | null;
            /** @description Who archived it; `None` if time did, by expiry or idleness. */
            archived_by?: components["schemas"]["Writer"];
            /** @description Who wrote this version. */
            writer: components["schemas"]["Writer"];
            /** @description A person approved what an agent or untrusted content said. */
            approved: boolean;
            /** @description It comes from the tenant's shared space, not from the caller's own. */
            shared: boolean;
            /** @description It is the team's, and this is its file in the repository. */
            team?: string;
            /**
             * Format: int32
             * @description Its place in this store's history of the memory, counted from 1.
             */
            version: number;
            /** @description Names this version in every store. */
            revision_id?: components["schemas"]["Id"];
            /** @description The revisions that it was made from. */
            parents?: components["schemas"]["Id"][];
            /**
             * Format: date-time
             * @description When it was first stored.
             */
            created: string;
            /**
             * Format: date-time
             * @description When it last changed.
             */
            updated: string;
            /**
             * Format: date-time
             * @description When it was last recalled or repeated.
             */
            last_used: string | null;
            /** @description The relative dates in the text, resolved against `at`. */
            dates: components["schemas"]["DateSpan"][];
            /** @description Reasons to read it with care. They are worked out on reading, and not stored. */
            warnings: components["schemas"]["Warning"][];
        };
        /** @description Two projects to make one. */
        MergeProjects: {
            /** @description The project that goes. */
            from: string;
            /** @description The project that stays, which may be a new name. */
            into: string;
            /** @description The current project. Without one, only global memories are seen. */
            project?: string | null;
        };
        /** @description One message, in the shape that chat APIs use. */
        Message: {
            /** @description Only what `user` and `assistant` say is read. */
            role: string;
            /** @description The text. In JSON it may be a list of blocks, of which only those of text are kept. */
            content?: string;
            at?: components["schemas"]["Moment"] | null;
        };
        /**
         * @description A date, or a date and a time with or without an offset.
         * @example 2026-03-04T10:00:00+01:00
         */
        Moment: string;
        /** @description Something that the next worker should know. */
        Note: {
            /** @description Counts from 1, through the notes of all kinds. */
            number: number;
            /** @description What it records. */
            kind: components["schemas"]["NoteKind"];
            /** @description The note itself. */
            text: string;
            /** @description The reason behind a decision. */
            why: string | null;
            /** @description What closed a question. */
            answer: string | null;
            source: components["schemas"]["Origin"] | null;
            /** @description A hash of that document's content, if it was a file in the project. */
            digest: string | null;
            /** @description Who wrote it. */
            writer: components["schemas"]["Writer"];
            /** @description The git commit at that time. */
            commit: string | null;
            /**
             * Format: date-time
             * @description When it was written.
             */
            at: string;
        };
        /** @enum {string} */
        NoteKind: "progress" | "decision" | "question" | "next";
        /** @description The document that a memory was taken from. */
        Origin: {
            /** @description A path in the project, or a URL. */
            uri: string;
            /** @description The document's revision when it was read. */
            revision?: string | null;
        };
        /** @enum {string} */
        Outcome: "added" | "updated" | "unchanged" | "kept" | "held";
        /** @description A page of memories, the newest first. */
        Page: {
            /** @description The memories. */
            memories: components["schemas"]["Memory"][];
            /** @description If there are more, the value for `Filter::after`. */
            next: string | null;
        };
        /** @description What is stored, for how long, who can see it and how to delete it. */
        Policy: {
            /** @description The page, as Markdown. */
            text: string;
            /** @description The settings that it was written from. */
            settings: {
                [key: string]: unknown;
            };
        };
        /** @description A project and how much is stored in it. */
        Project: {
            /** @description The name that its memories carry. */
            name: string;
            /** @description How many active memories it has. */
            memories: number;
            /** @description The remotes, first commits, folders and former names by which it is recognised. */
            aliases: string[];
        };
        /** @description The result of `Space::merge_projects`. */
        ProjectMerge: {
            /** @description How many memories and tasks moved. */
            moved: number;
            /** @description How many of them were archived, because the other project had their key or their text. */
            archived: number;
        };
        /** @description The projects of a space. */
        Projects: {
            /** @description By name. */
            projects: components["schemas"]["Project"][];
            /** @description The present name of the project that the request named. */
            current: string | null;
        };
        /** @description Something that capture found, and what became of it. */
        Proposal: {
            /** @description What the gate did with it. */
            outcome: components["schemas"]["Outcome"];
            /** @description The memory; after `held` and `kept`, the one that waits for review. */
            memory: components["schemas"]["Memory"];
            /** @description The memories whose place it has taken. */
            supersedes: components["schemas"]["Memory"][];
        };
        /** @description A search. Only the text is needed; any text is a valid query. */
        Query: {
            /** @description A question, a request or some words. A period that it names, such as "in March", is preferred, and brings what was true then. */
            query?: string;
            /** @description At most this many hits. The default is five, or twenty if the query asks for everything on a subject. */
            limit?: number | null;
            /** @description Pass over this many hits, to get the next page. */
            offset?: number;
            kind?: components["schemas"]["Kind"] | null;
            /** @description Only memories with all of these tags. */
            tags?: string[];
            /** @description Only what was said in this conversation. */
            thread?: string | null;
            where?: components["schemas"]["Conditions"] | null;
            since?: components["schemas"]["Moment"] | null;
            until?: components["schemas"]["Moment"] | null;
            as_of?: components["schemas"]["Moment"] | null;
            /** @description Look in every project, not only the current one. */
            all_projects?: boolean;
            /** @description Search the archive too. */
            archived?: boolean;
            /** @description Give each hit the signals that made its score. */
            explain?: boolean;
            /** @description Let the language model reword the query and choose among more candidates. */
            deep?: boolean;
            /** @description Do not count the hits as used. */
            peek?: boolean;
            /** @description Apply the higher threshold, for memories that nobody asked for. */
            strict?: boolean;
            /** @description Apply no threshold: return the nearest, however unrelated they are. */
            nearest?: boolean;
            /** @description The current project. Without one, only global memories are seen. */
            project?: string | null;
        };
        /** @description The most that a space may have in use, pending included. What is archived does not count, so forgetting makes room. By default there is no quota. */
        Quota: {
            /** @description Memories and files. */
            memories?: number | null;
            /** @description Their texts and details, and the open tasks, together. */
            bytes?: number | null;
        };
        /** @enum {string} */
        Reason: "held" | "disagreement" | "disputed" | "forget" | "duplicate" | "contradiction" | "stale" | "conflict" | "share";
        /** @description The result of `Space::recall`. */
        Recalled: {
            /** @description The best first. Empty if nothing is related. */
            hits: components["schemas"]["Hit"][];
            /** @description At least this many more are clearly related. `offset` gets them. */
            more_matches?: number;
            /** @description How many archived memories would be among the hits if the archive were searched. */
            archived_matches: number;
            /** @description How many memories that have the query's words wait for a person, and so are not given. */
            waiting_matches?: number;
            /** @description What is degraded, such as search by meaning. */
            warnings?: string[];
        };
        /** @description Proof of an erasure. It holds ids and never content. */
        Receipt: components["schemas"]["CleanUp"] & {
            /** @description Names this erasure. */
            id: components["schemas"]["Id"];
            /**
             * Format: date-time
             * @description When it happened.
             */
            at: string;
            /** @description The memories, files and tasks that were destroyed. */
            erased: components["schemas"]["Id"][];
            /** @description The summaries that were written again without them. */
            rebuilt: components["schemas"]["Id"][];
            /** @description Whether the whole space was erased. */
            whole_space: boolean;
        };
        /** @description What `Space::reindex` did. */
        Reindexed: {
            /** @description How many memories were checked against the index. */
            memories: number;
            /** @description How many passages were given a vector. */
            encoded: number;
            /** @description What is still degraded. */
            warnings: string[];
        };
        /** @description The result of `Space::remember`. */
        Remembered: {
            /** @description What became of the write. */
            outcome: components["schemas"]["Outcome"];
            /** @description The memory that now stands; if the write was held, the one that waits. */
            memory: components["schemas"]["Memory"];
            /** @description The memories that this write retired. Restoring one says for good that it still holds. */
            supersedes?: components["schemas"]["Memory"][];
            /** @description Stored memories on the same subject. If the write corrects one, repeat it with `replaces`. */
            related: components["schemas"]["Memory"][];
            /** @description What the writer should know, and how to make the entry stronger. */
            advice: string[];
            /** @description What is degraded, such as search by meaning. The write itself is safe. */
            warnings: string[];
        };
        /** @description Whom to remove. */
        RemoveUser: {
            /** @description The user's name. */
            user: string;
            /** @description The current project. Without one, only global memories are seen. */
            project?: string | null;
        };
        /** @description Records that are to expire later. */
        Renewal: {
            /** @description At most 1,000. */
            ids: components["schemas"]["Id"][];
            /** @description Their new expiry. */
            expires: components["schemas"]["Moment"];
            /** @description The current project. Without one, only global memories are seen. */
            project?: string | null;
        };
        /** @description The records that expire later now. */
        Renewed: {
            /** @description Those that had expired, never do, or would do so later anyway are not among them. */
            ids: components["schemas"]["Id"][];
        };
        /** @description The answer that the language model would give to a review item. */
        Resolution: {
            /** @description Whether it would approve. */
            approve: boolean;
            /** @description Its reason. */
            because: string;
        };
        /** @description Which version to bring back. */
        Restore: {
            /**
             * Format: int32
             * @description An earlier version; without it, the memory leaves the archive as it is.
             */
            version?: number | null;
            /** @description The current project. Without one, only global memories are seen. */
            project?: string | null;
        };
        /** @description A memory that upkeep archived. `Space::restore` brings it back. */
        Retired: {
            /** @description Its id. */
            id: components["schemas"]["Id"];
            /** @description Its kind. */
            kind: components["schemas"]["Kind"];
            /** @description Its title, or the beginning of its text. */
            heading: string;
            /** @description Why it was archived. */
            because: string;
        };
        /** @description A question for a person. Whichever way it is answered, nothing is destroyed. */
        ReviewItem: {
            /** @description For a held memory, the memory's own id. */
            id: components["schemas"]["Id"];
            /** @description Why it is here. */
            reason: components["schemas"]["Reason"];
            /** @description The reason in a sentence, with what approving will do. */
            message: string;
            /** @description What each answer would do, in a few words. */
            choices?: components["schemas"]["Choices"];
            /** @description The memory in question. */
            memory: components["schemas"]["Memory"];
            other: components["schemas"]["Memory"] | null;
            /** @description What the language model would answer, if one is configured and upkeep has asked it. */
            proposal?: components["schemas"]["Resolution"];
            /**
             * Format: date-time
             * @description When it was queued.
             */
            created: string;
        };
        /** @description What awaits a person. */
        ReviewItems: {
            /** @description Held memories, disputes, duplicates and contradictions. */
            items: components["schemas"]["ReviewItem"][];
        };
        /** @enum {string} */
        Role: "reader" | "agent" | "person" | "admin";
        /** @description A memory, and what becomes of its file in the repository. */
        Shared: {
            /** @description The memory. */
            memory: components["schemas"]["Memory"];
            /** @description Its file, from the top of the repository. */
            path: string;
            /** @description What the file is to hold; `None` if it is to be removed. A server reads and writes no repository, so there this is for the caller to do. */
            text: string | null;
            /** @description An agent has asked, so nothing is to be written until a person agrees. */
            proposed: boolean;
        };
        /** @enum {string} */
        Signal: "meaning" | "words" | "near-words" | "together" | "subject" | "focus" | "agreement" | "period" | "speaker" | "recency" | "chatter" | "answer" | "nearby" | "thread" | "thread-words" | "news" | "question" | "position" | "length";
        /** @enum {string} */
        Source: "user" | "tool" | "inferred" | "external";
        /** @description A question for a person, and the space in which to answer it. */
        SpaceReview: components["schemas"]["ReviewItem"] & {
            /** @description Whose space it is in; `None` for the shared one. */
            user: string | null;
        };
        /** @description What awaits a person anywhere in a tenant. */
        SpaceReviews: {
            /** @description The oldest first. */
            items: components["schemas"]["SpaceReview"][];
        };
        /** @description One of a tenant's spaces. */
        SpaceSummary: {
            /** @description Whose it is; `None` for the shared space. */
            user: string | null;
            /** @description The memories and files that count towards its `Quota`. */
            memories: number;
            /** @description The bytes that do. */
            bytes: number;
            /** @description How many items await a person. */
            awaiting_review: number;
        };
        /** @description A tenant's spaces. */
        Spaces: {
            /** @description The shared one, then by user. */
            spaces: components["schemas"]["SpaceSummary"][];
        };
        /** @enum {string} */
        Stage: "start" | "resume" | "prompt" | "compact" | "end" | "subagent" | "action";
        /** @description The size and health of a space, over all its projects. A rate lies between 0 and 1, and is `None` where there was nothing to measure. */
        Stats: {
            /** @description Memories in use, not counting files. */
            active: number;
            /** @description Memories and files that await a person. */
            pending: number;
            /** @description Memories and files in the archive. */
            archived: number;
            /** @description Files in use. */
            files: number;
            /** @description Tasks that are under way. */
            open_tasks: number;
            /** @description Tasks that were closed. */
            closed_tasks: number;
            /** @description Items in the review queue. */
            awaiting_review: number;
            /** @description Memories that the judge has yet to compare with their neighbours. */
            unjudged?: number;
            /** @description The active memories of each kind. */
            by_kind: {
                [key: string]: number;
            };
            /** @description The active memories from each source. */
            by_source: {
                [key: string]: number;
            };
            /**
             * Format: double
             * @description The share of active rules, facts and procedures that give a reason.
             */
            why_rate: number | null;
            /** @description The last twelve weeks, ending with this one. */
            weeks: components["schemas"]["Week"][];
            /**
             * Format: int32
             * @description How many days, up to today, the figures below cover.
             */
            days: number;
            /**
             * Format: double
             * @description The share of `remember` calls that repeated or reworded a stored memory.
             */
            duplicate_rate: number | null;
            /** @description Memories that recall returned. */
            recalled: number;
            /**
             * Format: double
             * @description The share of them that were stale.
             */
            staleness_rate: number | null;
            /** @description Tokens that briefings and hooks put into agents' contexts. */
            tokens_injected: number;
            /** @description Corrections that repeated a memory which the agent had not been given. */
            omissions: number;
            /** @description Memories that the judge superseded or marked as outdated. */
            changes_noticed?: number;
            /** @description Supersessions and marks that were overruled. */
            changes_undone?: number;
            /** @description What calls for attention, with the remedy. */
            warnings: string[];
        };
        /** @enum {string} */
        Status: "active" | "pending" | "archived";
        /** @description What a run of `Space::sync` did. */
        SyncReport: {
            /** @description How many memories, files and tasks were written, changed or erased here. */
            sent: number;
            /** @description How many were on other machines. */
            received: number;
            /** @description How many turned out to have been changed in two places. Each is a review item. */
            conflicts: number;
            /** @description The sync folder. */
            folder: string;
            /** @description The name of this machine's folder in it. */
            machine: string;
            /** @description The files that could not be taken in, and what else is degraded. Nothing is lost by these. */
            warnings: string[];
        };
        /** @description What `Space::sync` is to do. The default is one more run. */
        SyncRequest: {
            /** @description The folder to sync through from now on, on the disk of the machine that has the store. */
            folder?: string | null;
            /** @description Stop syncing. The folder is left as it is. */
            stop?: boolean;
            /** @description The current project. Without one, only global memories are seen. */
            project?: string | null;
        };
        /** @description How many items have each status. */
        Tally: {
            /** @description Not begun. */
            todo: number;
            /** @description Begun. */
            doing: number;
            /** @description Held up. */
            blocked: number;
            /** @description Claimed, but not verified. */
            done: number;
            /** @description Verified. */
            verified: number;
            /** @description No longer in the plan. */
            removed: number;
        };
        /** @description The whole record of a piece of work. */
        Task: {
            /** @description Stays the same through every change. */
            id: components["schemas"]["Id"];
            /** @description Unique among the open tasks of its project, whatever the case and spacing. */
            name: string;
            /** @description The project that it belongs to; with none, it is seen from every project. */
            project: string | null;
            /** @description What it is meant to achieve. */
            goal: string;
            /** @description The command that gets a new worker ready. Wellkept never runs it. */
            setup: string | null;
            /** @description Only a person may mark an item as verified. */
            person_verifies: boolean;
            /** @description The plan. Items are never dropped, reordered or reworded. */
            items: components["schemas"]["Item"][];
            /** @description The notes, the oldest first. */
            notes: components["schemas"]["Note"][];
            /** @description Who started it. */
            writer: components["schemas"]["Writer"];
            /** @description The git commit at its latest change. */
            commit: string | null;
            /**
             * Format: int32
             * @description Counts its changes from 1.
             */
            version: number;
            /**
             * Format: date-time
             * @description When it was started.
             */
            created: string;
            /**
             * Format: date-time
             * @description When it last changed.
             */
            updated: string;
            /**
             * Format: date-time
             * @description When it was closed.
             */
            closed: string | null;
            episode: components["schemas"]["Id"] | null;
            /** @description The `feature_list.json` that was imported last. Only an export of the space includes it. */
            feature_list?: string;
        };
        /** @description What to do with a task. */
        TaskAction: {
            /** @description What it is meant to achieve. */
            goal: string;
            /** @description The command that gets a new worker ready. */
            setup?: string | null;
            /** @description Its first items. */
            items?: string[];
            /** @description Only a person may mark an item as verified. */
            person_verifies?: boolean;
            /** @enum {string} */
            action: "start";
        } | {
            /** @description What is to be done. */
            items: string[];
            /** @enum {string} */
            action: "add";
        } | {
            /** @description The item's number. */
            item: number;
            /** @description Anything but `removed`. */
            status: components["schemas"]["ItemStatus"];
            /** @description What shows that it is finished; `verified` needs it. */
            evidence?: string | null;
            /** @description What blocks it. */
            why?: string | null;
            /** @enum {string} */
            action: "set";
        } | {
            /** @description The item's number. */
            item: number;
            /** @description The reason, which stays on the record. */
            why: string;
            /** @enum {string} */
            action: "reopen";
        } | {
            /** @description The item's number. */
            item: number;
            /** @description The reason, which stays on the record. */
            why: string;
            /** @enum {string} */
            action: "remove";
        } | {
            /** @description The note itself. */
            text: string;
            /** @description Defaults to progress. */
            kind?: components["schemas"]["NoteKind"];
            /** @description The reason behind a decision. */
            why?: string | null;
            source?: components["schemas"]["Origin"] | null;
            /** @enum {string} */
            action: "note";
        } | {
            /** @description The question's number among the notes. */
            note: number;
            /** @description The answer. */
            text: string;
            /** @enum {string} */
            action: "answer";
        } | {
            /** @description Counts from 1. Later pages hold what did not fit. */
            page?: number | null;
            /** @enum {string} */
            action: "resume";
        } | {
            /** @description An item's number. */
            item?: number | null;
            /** @description A note's number. */
            note?: number | null;
            /** @enum {string} */
            action: "show";
        } | {
            /** @description List the closed ones instead. */
            closed?: boolean;
            /** @enum {string} */
            action: "list";
        } | {
            /** @enum {string} */
            action: "close";
        } | {
            /** @description The goal, if the task is new. */
            goal?: string | null;
            /** @description The content of `feature_list.json`. */
            features?: string | null;
            /** @description The content of `claude-progress.txt`. */
            progress?: string | null;
            /** @enum {string} */
            action: "import";
        } | {
            /** @description The present `feature_list.json`; defaults to the one imported. Only `passes` changes. */
            features?: string | null;
            /** @description The present `claude-progress.txt`. The notes that it lacks are appended. */
            progress?: string | null;
            /** @enum {string} */
            action: "export";
        };
        /** @description The result of `Space::task`. An action fills in the fields that it has. */
        TaskReply: {
            /** @description The result for a model or a person to read. */
            text: string;
            /** @description An estimate of its tokens, on the safe side. */
            tokens: number;
            /** @description How the task stands. */
            task?: components["schemas"]["TaskSummary"];
            /** @description The number of the item or note that was written; of several, the last. */
            number?: number;
            /** @description How many entries are left for later pages. */
            omitted: number;
            /** @description The sources and the commit that are no longer what the task recorded. */
            changed: components["schemas"]["Drift"][];
            /** @description What was masked, flagged or passed over. */
            warnings: string[];
            /** @description From `list`: the tasks, the most recently changed first. */
            tasks?: components["schemas"]["TaskSummary"][];
            /** @description From `show`: the whole record. */
            record?: components["schemas"]["Task"];
            /** @description From `close`: the episode that it left. */
            episode?: components["schemas"]["Id"];
            /** @description From `export`: the content of `feature_list.json`, unless the task has no items. */
            features?: string;
            /** @description From `export`: the content of `claude-progress.txt`. */
            progress?: string;
        };
        /** @description An action on a task. In JSON the action's fields stand beside the others: `{"action":"set","name":"billing","item":2,"status":"done"}`. */
        TaskRequest: components["schemas"]["TaskAction"] & {
            /** @description The task's name or id. A name means the open task, or else the one that was closed last. */
            name?: string;
            /** @description The commit that is checked out, for where the engine cannot look, as on a server. Where it can, only a person's word counts for more than what it sees. */
            commit?: string | null;
            /** @description The current revisions of sources that the engine cannot read, by URI. */
            revisions?: {
                [key: string]: string;
            };
            /** @description List the tasks of every project, not only the current one. */
            all_projects?: boolean;
            /** @description The current project. Without one, only global memories are seen. */
            project?: string | null;
        };
        /** @description A task in a line. */
        TaskSummary: {
            /** @description The task's id. */
            id: components["schemas"]["Id"];
            /** @description Its name. */
            name: string;
            /** @description Its project. */
            project: string | null;
            /** @description The beginning of its goal. */
            goal: string;
            /** @description How its items stand. */
            items: components["schemas"]["Tally"];
            /** @description Who started it. */
            writer: components["schemas"]["Writer"];
            /**
             * Format: date-time
             * @description When it last changed.
             */
            updated: string;
            /**
             * Format: date-time
             * @description When it was closed.
             */
            closed: string | null;
        };
        /** @description The team's memory in a checkout, and how far the person has accepted it. */
        Team: {
            /** @description The person trusts the repository, so a new fact is in use at once. */
            trusted: boolean;
            /** @description What is in use. */
            memories: components["schemas"]["Memory"][];
            /** @description What is not until the person accepts it. Only a person is shown these. */
            waiting: components["schemas"]["Memory"][];
            /** @description Why some files are not read, or not as they were meant. */
            failures: string[];
            /** @description Stands for the folder as it is now. */
            version: string;
        };
        /** @description One of the team's memories, as it is written in the repository. */
        TeamFile: {
            /** @description From the top of the repository, such as `.wellkept/deploys.md`. */
            path: string;
            /** @description Its content. */
            text: string;
        };
        /** @description The team's memory as it stands in one checkout. */
        TeamFolder: {
            /** @description Names the checkout, as `REPOSITORY-WORKTREE` in letters and digits. Trust is given to the first part. */
            checkout: string;
            /** @description The Markdown files in `.wellkept`. */
            files: components["schemas"]["TeamFile"][];
            /** @description Why others could not be read. */
            failures?: string[];
            /** @description The current project. Without one, only global memories are seen. */
            project?: string | null;
        };
        /** @description A checkout whose team memory has been taken in. */
        TeamLoaded: {
            /** @description The value for `Wellkept-Checkout`. */
            checkout: string;
        };
        /** @description What a tenant's admins have decided for all its spaces. Whatever is left out is as the settings of each process have it. */
        TenantPolicy: {
            writes?: components["schemas"]["WritePolicy"] | null;
            idle_days?: components["schemas"]["IdleDays"] | null;
            /**
             * Format: int32
             * @description For how many days the audit trail and the statistics are kept.
             */
            log_days?: number | null;
            /** @description How much each space may hold. It can lower the quota in the settings, and not raise it. */
            quota?: components["schemas"]["Quota"];
            /** @description The current project. Without one, only global memories are seen. */
            project?: string | null;
        };
        /** @description Proof that a tenant was erased. */
        TenantReceipt: {
            /** @description One receipt for each of its spaces. */
            spaces: components["schemas"]["Receipt"][];
        };
        /** @description All that is known of a token, which does not include its secret. */
        Token: {
            /** @description Names it, in the audit trail too. */
            id: components["schemas"]["Id"];
            /** @description The tenant that it is confined to. */
            tenant: string;
            /** @description Whose space it opens; `None` for the shared one. */
            user: string | null;
            /** @description What its holder may do. */
            role: components["schemas"]["Role"];
            /** @description Its holder names the user with each request. */
            any_user: boolean;
            /** @description Its holder may also write the tenant's shared space. */
            curator: boolean;
            /** @description A reminder of who has it. */
            label: string | null;
            /**
             * Format: date-time
             * @description When it was made.
             */
            created: string;
            /**
             * Format: date-time
             * @description When it stops working.
             */
            expires: string | null;
            /**
             * Format: date-time
             * @description When it was revoked.
             */
            revoked: string | null;
            /**
             * Format: date-time
             * @description When it was last used, to within a minute.
             */
            last_used: string | null;
        };
        /** @description A tenant's tokens. */
        Tokens: {
            /** @description The oldest first, with those that no longer work. */
            tokens: components["schemas"]["Token"][];
        };
        /** @description The input of a call to Anthropic's memory tool, as the model wrote it. */
        ToolInput: {
            [key: string]: unknown;
        };
        /** @description The content of a `tool_result` block. */
        ToolReply: {
            /** @description Text for the model; never empty. */
            content: string;
            /** @description The command failed, and nothing was changed. */
            is_error: boolean;
        };
        /** @enum {string} */
        Trigger: "told" | "corrected" | "confirmed";
        /** @description What `Space::trust` is to do. */
        TrustRequest: {
            /** @description The `version` that the person was shown. If the folder has changed since, nothing is accepted. */
            if_version?: string | null;
            /** @description End the trust instead. */
            revoke?: boolean;
            /** @description The current project. Without one, only global memories are seen. */
            project?: string | null;
        };
        /** @description What upkeep did, or in a dry run would do. */
        UpkeepReport: {
            /** @description Archived because their expiry had passed. */
            expired: number;
            /** @description Archived because nothing had used them for too long. */
            idle: number;
            /** @description Archived because the space was over its cap. */
            over_cap: number;
            /** @description Episodes that were folded into a summary, and archived. */
            condensed: number;
            /** @description Summaries that were begun or extended. */
            summaries: number;
            /** @description Always 0: the judge settles duplicates and contradictions, and none goes to review. */
            queued: number;
            /** @description Memories that the judge compared with their neighbours. */
            judged?: number;
            /** @description Memories whose place a newer one has taken. */
            superseded?: number;
            /** @description Restatements that were merged into another memory. */
            merged?: number;
            /** @description Memories that were marked as outdated. */
            marked?: number;
            /** @description Memories that still wait for the judge. */
            unjudged?: number;
            /** @description Memories that are stale. */
            stale: number;
            /** @description Review items for which the language model proposed an answer. */
            proposed: number;
            /** @description The first hundred memories that were archived. */
            archived: components["schemas"]["Retired"][];
            /** @description The summaries that could not be made. Their episodes were left as they were. */
            failed: string[];
            /** @description What is degraded or was put off. */
            warnings: string[];
        };
        /** @description How to run `Space::upkeep`. */
        UpkeepRequest: {
            /** @description Only report. No summariser or language model is called. */
            dry_run?: boolean;
            /** @description Condense all but this many of each project's newest episodes, idle or not. */
            keep_recent?: number | null;
            /** @description The current project. Without one, only global memories are seen. */
            project?: string | null;
        };
        /** @description The users whom a token may act as. */
        Users: {
            /** @description Their names. */
            users: string[];
        };
        /** @description The values of a field. */
        Values: {
            /** @description Each once, in the order of their arrival. */
            values: unknown[];
        };
        /** @description What the caller knows and the engine cannot find out. */
        Verification: {
            /** @description The current revision of origins, by URI. Wellkept never fetches one. */
            revisions?: {
                [key: string]: string;
            };
            /** @description What a remote client found on its own disk, from `Workspace::check`. */
            checked?: components["schemas"]["Anchored"][];
            /** @description Only report. */
            dry_run?: boolean;
            /** @description The current project. Without one, only global memories are seen. */
            project?: string | null;
        };
        /** @description The result of `Space::verify`. */
        VerifyReport: {
            /** @description How many memories were checked, wholly or in part. */
            checked: number;
            /** @description How many have anchors or an origin of which nothing could be checked from here. */
            unchecked: number;
            /** @description The stale memories, each with a warning that says what changed. The team's are among them, whether or not the repository is trusted. */
            stale: components["schemas"]["Memory"][];
            /** @description Why some of the team's files are not read, or not as they were meant. */
            failures?: string[];
        };
        /** @description Every version of a memory. */
        Versions: {
            /** @description The oldest first. */
            versions: components["schemas"]["Memory"][];
        };
        /** @description A reason to read a memory with care. */
        Warning: {
            /** @description The kind of reason. */
            code: components["schemas"]["WarningCode"];
            /** @description What happened, for a reader. */
            message: string;
            /** @description For `outdated`, the memory that is more likely to be true. */
            other?: components["schemas"]["Id"];
        };
        /** @enum {string} */
        WarningCode: "stale" | "unverified" | "disputed" | "outdated" | "untrusted";
        /** @description What came and went in one week. */
        Week: {
            /**
             * Format: date
             * @description Its Monday.
             */
            start: string;
            /** @description Additions, changes and proposals. */
            writes: number;
            /** @description Memories that were archived or erased. */
            prunes: number;
        };
        /** @enum {string} */
        WritePolicy: "automatic" | "review" | "read-only";
        /** @enum {string} */
        Writer: "person" | "agent";
        Routes: {
            /** @constant */
            remember: "POST /v1/memories";
            /** @constant */
            list: "GET /v1/memories";
            /** @constant */
            show: "GET /v1/memories/{id}";
            /** @constant */
            edit: "PATCH /v1/memories/{id}";
            /** @constant */
            forget: "DELETE /v1/memories/{id}";
            /** @constant */
            show_key: "GET /v1/keys";
            /** @constant */
            field_values: "GET /v1/values";
            /** @constant */
            restore: "POST /v1/memories/{id}/restore";
            /** @constant */
            renew: "POST /v1/renew";
            /** @constant */
            history: "GET /v1/memories/{id}/history";
            /** @constant */
            changes: "GET /v1/changes";
            /** @constant */
            recall: "POST /v1/recall";
            /** @constant */
            briefing: "POST /v1/briefing";
            /** @constant */
            on_event: "POST /v1/events";
            /** @constant */
            learn: "POST /v1/learn";
            /** @constant */
            capture: "POST /v1/capture";
            /** @constant */
            tool: "POST /v1/tool";
            /** @constant */
            files: "GET /v1/files";
            /** @constant */
            task: "POST /v1/tasks";
            /** @constant */
            review: "GET /v1/review";
            /** @constant */
            answer: "POST /v1/review";
            /** @constant */
            approve: "POST /v1/review/{id}/approve";
            /** @constant */
            reject: "POST /v1/review/{id}/reject";
            /** @constant */
            erase: "POST /v1/erase";
            /** @constant */
            projects: "GET /v1/projects";
            /** @constant */
            merge_projects: "POST /v1/projects/merge";
            /** @constant */
            identify_project: "POST /v1/projects/identify";
            /** @constant */
            anchored: "GET /v1/anchors";
            /** @constant */
            verify: "POST /v1/verify";
            /** @constant */
            sync: "POST /v1/sync";
            /** @constant */
            share: "POST /v1/memories/{id}/share";
            /** @constant */
            unshare: "POST /v1/memories/{id}/unshare";
            /** @constant */
            load_team: "PUT /v1/team";
            /** @constant */
            team: "GET /v1/team";
            /** @constant */
            trust: "POST /v1/team/trust";
            /** @constant */
            upkeep: "POST /v1/upkeep";
            /** @constant */
            policy: "GET /v1/policy";
            /** @constant */
            caller: "GET /v1/caller";
            /** @constant */
            users: "GET /v1/users";
            /** @constant */
            stats: "GET /v1/stats";
            /** @constant */
            audit: "GET /v1/audit";
            /** @constant */
            reindex: "POST /v1/reindex";
            /** @constant */
            tenant_spaces: "GET /v1/admin/spaces";
            /** @constant */
            tenant_review: "GET /v1/admin/review";
            /** @constant */
            tenant_policy: "GET /v1/admin/policy";
            /** @constant */
            set_tenant_policy: "PUT /v1/admin/policy";
            /** @constant */
            tokens: "GET /v1/admin/tokens";
            /** @constant */
            create_token: "POST /v1/admin/tokens";
            /** @constant */
            revoke_token: "DELETE /v1/admin/tokens/{id}";
            /** @constant */
            tenant_audit: "GET /v1/admin/audit";
            /** @constant */
            remove_user: "POST /v1/admin/users/remove";
            /** @constant */
            erase_tenant: "POST /v1/admin/erase";
            /** @constant */
            import: "POST /v1/import";
            /** @constant */
            export: "GET /v1/export";
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type AccessAction = components['schemas']['AccessAction'];
export type AccessEntry = components['schemas']['AccessEntry'];
export type AccessPage = components['schemas']['AccessPage'];
export type Anchor = components['schemas']['Anchor'];
export type AnchorKind = components['schemas']['AnchorKind'];
export type Anchored = components['schemas']['Anchored'];
export type AnchoredMemories = components['schemas']['AnchoredMemories'];
export type Answered = components['schemas']['Answered'];
export type Answers = components['schemas']['Answers'];
export type Approve = components['schemas']['Approve'];
export type AuditEntry = components['schemas']['AuditEntry'];
export type AuditPage = components['schemas']['AuditPage'];
export type Briefing = components['schemas']['Briefing'];
export type BriefingRequest = components['schemas']['BriefingRequest'];
export type Caller = components['schemas']['Caller'];
export type CaptureRequest = components['schemas']['CaptureRequest'];
export type Captured = components['schemas']['Captured'];
export type Change = components['schemas']['Change'];
export type Changes = components['schemas']['Changes'];
export type Choices = components['schemas']['Choices'];
export type CleanUp = components['schemas']['CleanUp'];
export type Conditions = components['schemas']['Conditions'];
export type Contribution = components['schemas']['Contribution'];
export type CreateToken = components['schemas']['CreateToken'];
export type DateSpan = components['schemas']['DateSpan'];
export type Draft = components['schemas']['Draft'];
export type Drift = components['schemas']['Drift'];
export type Earlier = components['schemas']['Earlier'];
export type Edit = components['schemas']['Edit'];
export type Erase = components['schemas']['Erase'];
export type EraseTenant = components['schemas']['EraseTenant'];
export type Error = components['schemas']['Error'];
export type ErrorCode = components['schemas']['ErrorCode'];
export type Event = components['schemas']['Event'];
export type ExportFormat = components['schemas']['ExportFormat'];
export type Failure = components['schemas']['Failure'];
export type FileEntry = components['schemas']['FileEntry'];
export type Files = components['schemas']['Files'];
export type Hit = components['schemas']['Hit'];
export type Hold = components['schemas']['Hold'];
export type Id = components['schemas']['Id'];
export type Identified = components['schemas']['Identified'];
export type IdleDays = components['schemas']['IdleDays'];
export type ImportFailure = components['schemas']['ImportFailure'];
export type ImportReport = components['schemas']['ImportReport'];
export type Injection = components['schemas']['Injection'];
export type IssuedToken = components['schemas']['IssuedToken'];
export type Item = components['schemas']['Item'];
export type ItemChange = components['schemas']['ItemChange'];
export type ItemStatus = components['schemas']['ItemStatus'];
export type Kind = components['schemas']['Kind'];
export type Marks = components['schemas']['Marks'];
export type Memory = components['schemas']['Memory'];
export type MergeProjects = components['schemas']['MergeProjects'];
export type Message = components['schemas']['Message'];
export type Moment = components['schemas']['Moment'];
export type Note = components['schemas']['Note'];
export type NoteKind = components['schemas']['NoteKind'];
export type Origin = components['schemas']['Origin'];
export type Outcome = components['schemas']['Outcome'];
export type Page = components['schemas']['Page'];
export type Policy = components['schemas']['Policy'];
export type Project = components['schemas']['Project'];
export type ProjectMerge = components['schemas']['ProjectMerge'];
export type Projects = components['schemas']['Projects'];
export type Proposal = components['schemas']['Proposal'];
export type Query = components['schemas']['Query'];
export type Quota = components['schemas']['Quota'];
export type Reason = components['schemas']['Reason'];
export type Recalled = components['schemas']['Recalled'];
export type Receipt = components['schemas']['Receipt'];
export type Reindexed = components['schemas']['Reindexed'];
export type Remembered = components['schemas']['Remembered'];
export type RemoveUser = components['schemas']['RemoveUser'];
export type Renewal = components['schemas']['Renewal'];
export type Renewed = components['schemas']['Renewed'];
export type Resolution = components['schemas']['Resolution'];
export type Restore = components['schemas']['Restore'];
export type Retired = components['schemas']['Retired'];
export type ReviewItem = components['schemas']['ReviewItem'];
export type ReviewItems = components['schemas']['ReviewItems'];
export type Role = components['schemas']['Role'];
export type Shared = components['schemas']['Shared'];
export type Signal = components['schemas']['Signal'];
export type Source = components['schemas']['Source'];
export type SpaceReview = components['schemas']['SpaceReview'];
export type SpaceReviews = components['schemas']['SpaceReviews'];
export type SpaceSummary = components['schemas']['SpaceSummary'];
export type Spaces = components['schemas']['Spaces'];
export type Stage = components['schemas']['Stage'];
export type Stats = components['schemas']['Stats'];
export type Status = components['schemas']['Status'];
export type SyncReport = components['schemas']['SyncReport'];
export type SyncRequest = components['schemas']['SyncRequest'];
export type Tally = components['schemas']['Tally'];
export type Task = components['schemas']['Task'];
export type TaskAction = components['schemas']['TaskAction'];
export type TaskReply = components['schemas']['TaskReply'];
export type TaskRequest = components['schemas']['TaskRequest'];
export type TaskSummary = components['schemas']['TaskSummary'];
export type Team = components['schemas']['Team'];
export type TeamFile = components['schemas']['TeamFile'];
export type TeamFolder = components['schemas']['TeamFolder'];
export type TeamLoaded = components['schemas']['TeamLoaded'];
export type TenantPolicy = components['schemas']['TenantPolicy'];
export type TenantReceipt = components['schemas']['TenantReceipt'];
export type Token = components['schemas']['Token'];
export type Tokens = components['schemas']['Tokens'];
export type ToolInput = components['schemas']['ToolInput'];
export type ToolReply = components['schemas']['ToolReply'];
export type Trigger = components['schemas']['Trigger'];
export type TrustRequest = components['schemas']['TrustRequest'];
export type UpkeepReport = components['schemas']['UpkeepReport'];
export type UpkeepRequest = components['schemas']['UpkeepRequest'];
export type Users = components['schemas']['Users'];
export type Values = components['schemas']['Values'];
export type Verification = components['schemas']['Verification'];
export type VerifyReport = components['schemas']['VerifyReport'];
export type Versions = components['schemas']['Versions'];
export type Warning = components['schemas']['Warning'];
export type WarningCode = components['schemas']['WarningCode'];
export type Week = components['schemas']['Week'];
export type WritePolicy = components['schemas']['WritePolicy'];
export type Writer = components['schemas']['Writer'];
export type Routes = components['schemas']['Routes'];
export type $defs = Record<string, never>;
export type operations = Record<string, never>;
