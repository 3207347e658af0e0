import { chmodSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import type { Home } from "../config/home.ts";
import type { Clock } from "../model/time.ts";
import { type Database, openDatabase } from "./database.ts";
import { createEvidenceFiles, type EvidenceFiles } from "./evidence.ts";
import { createJobs, type Jobs } from "./jobs.ts";
import { createJournal, type Journal } from "./journal.ts";
import { createState, type State } from "./state.ts";
import { createReadings, createSpend, type Readings, type Spend } from "./usage.ts";

export interface Store {
  database: Database;
  journal: Journal;
  jobs: Jobs;
  evidence: EvidenceFiles;
  state: State;
  spend: Spend;
  readings: Readings;
}

export function openStore(home: Home, clock: Clock): Store {
  mkdirSync(dirname(home.database), { recursive: true });
  chmodSync(home.dir, 0o700);
  const database = openDatabase(home.database);
  const jobs = createJobs(database);
  return {
    database,
    journal: createJournal(database, jobs, clock),
    jobs,
    evidence: createEvidenceFiles(home.evidence),
    state: createState(database),
    spend: createSpend(database),
    readings: createReadings(database),
  };
}
