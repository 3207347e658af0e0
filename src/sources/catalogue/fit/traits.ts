import type { Trait } from "../../../config/task-schema.ts";
import { isDocument, isTest } from "./path-kinds.ts";

interface Signs {
  /** Completes "the repo has no ...". */
  noun: string;
  path(path: string): boolean;
  dependency?: RegExp;
}

const CI =
  /^(\.(github|gitea|forgejo)\/workflows\/|\.(circleci|buildkite|woodpecker|ci)\/|(\.gitlab-ci|\.travis|\.drone|\.woodpecker|azure-pipelines|bitbucket-pipelines)\.ya?ml$|Jenkinsfile$)/;
const DEPLOYED =
  /(^|\/)(Procfile|fly\.toml|wrangler\.(toml|jsonc?)|(serverless|render|Chart|kustomization)\.ya?ml|config\.ru|manage\.py|[aw]sgi\.py|artisan|appsettings\.json|application\.(properties|ya?ml)|(openapi|swagger)\.(json|ya?ml)|server\.(go|py|rs|[cm]?[jt]s)|router\.ex|hooks\.server\.[jt]s|nuxt\.config\.[jt]s)$/;
const VIEW =
  /\.([jt]sx|vue|svelte|astro|html?|erb|haml|hbs|ejs|twig|heex|razor|cshtml|blade\.php|xaml|storyboard|dart)$/;
const SCHEMA = /(^|\/)(migrations?|migrate|alembic)\/|\.(sql|prisma)$|(^|\/)db\/(schema\.rb|changelog\/)/i;
const DOCS_SITE = /^(doc|website|site)\//;

/** What shows that a repo is of a kind. Dependencies are matched by name, across ecosystems. */
export const TRAIT_SIGNS: Readonly<Record<Trait, Signs>> = {
  // Rust keeps its unit tests inside the source files.
  tests: { noun: "tests", path: (path) => isTest(path) || path.endsWith(".rs") },
  docs: { noun: "documentation", path: isDocument },
  ci: { noun: "CI configuration", path: (path) => CI.test(path) },
  service: {
    noun: "sign of a running service",
    path: (path) => DEPLOYED.test(path) && !isTest(path) && !DOCS_SITE.test(path),
    dependency:
      /^(express|fastify|koa|hono|next|nuxt|@nestjs\/core|@hapi\/hapi|@sveltejs\/kit|@remix-run\/node|@apollo\/server|bullmq|discord\.js|django|flask|fastapi|starlette|sanic|tornado|litestar|gunicorn|uvicorn|celery|axum|actix-web|rocket|warp|tonic|google\.golang\.org\/grpc)$|^github\.com\/(gin-gonic\/gin|labstack\/echo|gofiber\/fiber|go-chi\/chi|gorilla\/mux)\b|^(rails|sinatra|phoenix|laravel\/framework)$|spring-boot-starter-web|quarkus|micronaut|dropwizard/i,
  },
  interface: {
    noun: "user interface",
    path: (path) => VIEW.test(path) && !isTest(path) && !DOCS_SITE.test(path),
    dependency: /^(react-dom|react-native|vue|svelte|@angular\/core|lit|streamlit|pyqt\d|pyside\d|egui|yew|leptos)$/i,
  },
  database: {
    noun: "database schema",
    path: (path) => SCHEMA.test(path) && !isTest(path) && !isDocument(path),
    dependency:
      /^(prisma|drizzle-orm|typeorm|sequelize|knex|kysely|mongoose|pg|mysql2|better-sqlite3|libsql|sqlalchemy|sqlmodel|alembic|peewee|diesel|sqlx|sea-orm|rusqlite|gorm\.io\/gorm)$|flyway|liquibase|data-jpa/i,
  },
};
