export { type Habits, noHabits, observe } from "./habits.ts";
export { plan } from "./plan.ts";
export { type Ceiling, DEFAULT_SETTINGS, type Plan, type PlannerSettings, type WindowOutlook } from "./types.ts";
