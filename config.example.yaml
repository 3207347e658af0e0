# Nightshift's config lives at ~/.nightshift/config.yaml ($NIGHTSHIFT_HOME/config.yaml).
# Every key is optional. A value shown here is the default unless its comment starts with "Example".
# Secrets never go here: put them in the environment or in ~/.nightshift/env, one NAME=value a line.

# ── Where to work ────────────────────────────────────────────────────────────

# Example. Accounts whose repos may be touched. With no owners and no repos, no forge repo is.
owners: [octocat]
# Example. Named repos skip the filters below. A path means local delivery: branches and Markdown reports.
repos: [acme/site, ~/code/app]
forge:
  # github or gitea (which covers Forgejo). The token is NIGHTSHIFT_GH_TOKEN, GH_TOKEN, GITHUB_TOKEN or
  # `gh auth token`; for Gitea, GITEA_TOKEN.
  kind: github
  # Example. For Gitea: https://HOST/api/v1
  api_url: https://api.github.com

# Example. Globs, matched against both `name` and `owner/name`.
exclude_repos: ["*-backup"]
# Leave the owners' private repos alone.
public_only: true
# Leave out repos with no push for this long. 0 turns it off.
max_inactive_days: 30
# Leave out smaller repos.
min_size_kb: 10
# How many of the owners' repos take part, most recently pushed first.
max_repos_to_consider: 30

# ── What to spend ────────────────────────────────────────────────────────────

# Example. Only what is listed is ever spent. With several, the quota that expires first goes first.
providers:
  # zai, claude, codex, copilot or budget. docs/quota.md has each one's credential.
  - kind: zai
    # What to call it in output. Needed only to tell two of one kind apart.
    name: glm
    # https://open.bigmodel.cn for a mainland account.
    api_url: https://api.z.ai
    # The variable that holds the bot's credential.
    key_env: GLM_API_KEY
    # A personal plan stops at its limit, so it can be spent to the end. Leave it off for a Team plan, which can bill.
    personal_plan: false
    # The model for every step that names none of its own.
    model: glm-5.1
    # minimal, low, medium, high, xhigh or max.
    effort: medium
    # Model and effort by step: plan, implement, review, analyse, audit.
    steps:
      review: { model: glm-5.1, effort: high }
    # Another agent for the review step. It takes the same keys as `agent`.
    reviewer: opencode
    # Where the agent sends model requests, in place of the provider's address.
    model_url: https://api.z.ai/api/anthropic
    # Start nothing once this much of a window is used: one number, or one a window.
    ceiling_percent: { five_hour: 95, weekly: 90, monthly: 90 }
  - kind: claude
    # The program that does the work: claude, codex, opencode or copilot.
    agent:
      kind: claude
      # Its binary, when that is not on the PATH.
      path: ~/.local/bin/claude
  - kind: budget
    # No quota API: Nightshift counts its own tokens over the last 24 hours, and may spend them at any hour.
    tokens_per_day: 2000000
    agent:
      # Any program, in place of a known CLI. docs/agents.md has the protocol.
      command: [my-agent, --headless]
      # The variables that it may have.
      env: [MY_AGENT_KEY]
      # The hosts that it may reach.
      hosts: [models.example.com]
      # Further files and folders that it may read.
      paths: [~/.my-agent]

# The share of each window that is kept for you while you could still use it.
budget_reserve_percent: 20
# Example. A cron expression, in local time, for the hours in which work may start. Its minute field is ignored.
schedule: "* 22-23,0-6 * * *"
# How many catalogue jobs one tick may start.
tasks_per_run: 3
# How many jobs may run at once.
max_parallel: 1

# ── How much may be open ─────────────────────────────────────────────────────

# Open pull requests of ours in one repo. Unmerged local branches count.
max_prs_per_repo: 2
# The same, in all repos together.
max_open_prs: 10
# Open issues of ours in one repo.
max_issues_per_repo: 3
# The same, in all repos together.
max_open_issues: 15
# A task's pull request that nobody has answered for this many days is closed. 0 leaves it open.
stale_pr_days: 30
# When much quota would expire and only one pull request has room, this many changes are tried and the best is offered.
max_candidates: 3
# One issue in each repo that shows what is open, waiting and paused, with boxes to steer by.
dashboard: false

# ── Labelled issues (docs/issues.md) ─────────────────────────────────────────

# `nightshift add OWNER/NAME` watches a repo, by setting `watch: true` for it under `per_repo`.
# Seconds between the polls of `nightshift watch`.
interval: 5
# Seconds between its looks at open pull requests.
pr_interval: 30
# Whose labels, comments and approvals count. They need write access too. null: the token's own account.
allowed_users: null
# Merges an issue's pull request once the forge's CI is green on the head that was reviewed.
auto_merge: false
# A file of your own instructions for issues, which win over the defaults. A relative path starts at this folder.
instructions: null
# Claude Code plugins that issue jobs load from your own install: NAME or NAME@MARKETPLACE.
plugins: []

# ── Which tasks ──────────────────────────────────────────────────────────────

# Only these categories (`nightshift list-categories`). null: all.
enabled_categories: null
# Only these tasks (`nightshift list-tasks`). null: all.
enabled_tasks: null
# Never these tasks.
disabled_tasks: []
# The dearest tier that may run: low, medium, high or very_high.
max_cost_tier: very_high
# Example. Changes to single tasks, by id.
tasks:
  docs-backfill:
    # The least time between two runs on one repo.
    cooldown_hours: 336
    # The tier that it counts as.
    cost_tier: medium
    # Replaces the brief that the agent gets.
    instructions: Document the exported functions in src/api, in the style of their neighbours.

# ── What a change must pass ──────────────────────────────────────────────────

# The most lines that a task's pull request may add and remove.
max_diff_lines: 400
# How many rounds of implement, check and review a change gets.
max_review_iterations: 3
# Shell commands that install the repo's dependencies. null: found from its manifests.
install: null
# Shell commands that check the repo, run without network. null: found from its manifests.
checks: null
# A pushed branch runs in the repo's CI with its secrets, so tasks may edit workflows only with this on.
allow_workflow_changes: false

# Also files each sensitive finding as a draft security advisory, which only the repo's admins see (GitHub only).
# Sensitive findings always go into a local report.
security_advisories: false
# The start of each task's pull request title.
title_prefix: "[nightshift]"

# Example. Settings for one repo. It takes the keys under "Which tasks" and "What a change must pass",
# max_prs_per_repo and max_issues_per_repo.
per_repo:
  acme/site:
    install: [make deps]
    checks: [make lint, make test]
    allow_workflow_changes: true

# ── The morning ──────────────────────────────────────────────────────────────

feed:
  # Example. A folder of YYYY-MM-DD.md notes, or a path with YYYY-MM-DD in it. Each day's file gets a "Nightshift PRs"
  # section that lists what is open. The rest of the file is left alone.
  daily: ~/notes/daily
  # Example. An Atom file of briefs and results. With `daily` alone, it is ~/.nightshift/reports/nightshift.atom.
  atom: ~/notes/nightshift.atom
notify:
  # Example. discord, slack, telegram, ntfy or webhook. A URL is a secret, so it goes in the env file:
  # NIGHTSHIFT_DISCORD_WEBHOOK and so on, NIGHTSHIFT_WEBHOOK for `webhook`, or the variable that url_env names.
  to:
    - discord
    - { kind: telegram, chat_id: "123456789" }
    - { kind: slack, url_env: TEAM_WEBHOOK }
  # The local time of the daily brief, or off.
  brief_at: "07:30"
  # One alert is sent when every tick has failed for this long.
  alert_after_minutes: 60
  # Also sends the results of each shift that finished a job.
  each_shift: false

# ── Plans (docs/plans.md) ────────────────────────────────────────────────────

plans:
  # The time and the tokens of one phase, unless the phase sets its own.
  phase_minutes: 90
  phase_tokens: 3000000
  # The same for one run of a plan. `limits.job_tokens`, where it is set, takes the place of plan_tokens.
  plan_minutes: 180
  plan_tokens: 10000000
  # The same for all plans and audits together, from one noon to the next. What is left then waits for the next night.
  night_minutes: 360
  night_tokens: 20000000
  # When an agent's context is this full, its work is checkpointed and a fresh context goes on.
  context_percent: 75

# ── Limits ───────────────────────────────────────────────────────────────────

limits:
  # How long an agent CLI may take to print anything.
  first_output_seconds: 120
  # How long it may then stay silent.
  idle_minutes: 15
  # How long one agent step may take.
  step_minutes: 45
  # How long one install or check may take.
  command_minutes: 20
  # How many model turns one agent step may take.
  turns: 100
  # Example. The most that one job may spend. By default three times its tier's estimate, and at least a million.
  job_tokens: 2000000
  # The memory of an agent or a command, with all that it starts.
  memory_mb: 4096
  # How much of one command's or agent's output is stored.
  output_mb: 5

# How long a finished job's transcripts, diffs and commits are kept, and an unused mirror. The journal stays.
keep_days: 30
