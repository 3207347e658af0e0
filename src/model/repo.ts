export interface Repo {
  /** `owner/name` on a forge, or the absolute path of a local repo. */
  name: string;
  local: boolean;
  defaultBranch: string;
  /** What git fetches from and pushes to. It holds no credential. */
  cloneUrl: string;
  /** The repo's page. Absent for a local repo. */
  webUrl?: string;
  isPrivate: boolean;
}
