export interface ProcessLimits {
  /** Absent for commands that may rightly stay silent. */
  firstOutputMs?: number;
  idleMs?: number;
  totalMs: number;
  memoryBytes: number;
  /** How much output is kept in `outputFile`. The rest is read, counted and dropped. */
  storedBytes: number;
}

export interface ProcessRequest {
  argv: readonly string[];
  cwd: string;
  /** Added to the allowlisted environment. Nothing else is inherited. */
  env?: Readonly<Record<string, string>>;
  stdin?: string;
  limits: ProcessLimits;
  /** Where stdout and stderr are stored, with secrets removed. */
  outputFile?: string;
  /** Sees each line of stdout. Returning `"stop"` ends the process and everything that it started. */
  onLine?: (line: string) => "stop" | undefined;
  signal?: AbortSignal;
}

/** A trusted program that runs outside the sandbox. */
export interface HostRequest extends Omit<ProcessRequest, "env" | "onLine"> {
  /** Its whole environment. `argv[0]` is looked up on this PATH. */
  env?: Readonly<Record<string, string | undefined>>;
  /** Leaves stdin open after `stdin`, so that `onLine` can answer. */
  keepStdinOpen?: boolean;
  /** As for any process. `write` sends text to stdin as it is, so end a line with a newline. */
  onLine?: (line: string, write: (text: string) => void) => "stop" | undefined;
}

export interface SandboxRequest extends ProcessRequest {
  /** The private home. It is writable. */
  home: string;
  writable: readonly string[];
  /** Files and folders beyond the toolchains and the program in `argv[0]`. */
  readable: readonly string[];
  /** `host` or `host:port` entries, or the package registries that the user has configured. Empty: no network. */
  hosts: readonly string[] | "registries";
}

export interface ProcessResult {
  end: "exited" | "stopped" | "aborted" | "no-first-output" | "idle" | "timeout" | "memory";
  /** Null unless it exited by itself. */
  exitCode: number | null;
  ms: number;
  /** The last 16 KB of stdout and stderr, with secrets removed. */
  tail: string;
  /** Hosts that it asked for and was refused. */
  refusedHosts: string[];
}

/** The only way that an agent or a repo's command is started. */
export interface Sandbox {
  /** Throws a `setup` error that says how to get a working sandbox. A success is kept. */
  ensureWorking(): Promise<void>;
  /** Resolves once nothing that the command started is alive. A missing program is a NightshiftError. */
  run(request: SandboxRequest): Promise<ProcessResult>;
}
