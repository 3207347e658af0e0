export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f5f5f8; --card: #fff; --ink: #1c1e2b; --muted: #5b6075; --line: #dfe1ea; --link: #3b4ccb;
  --made: #14794a; --quiet: #7d8397; --held: #a15c00; --failed: #c22f3d; --waiting: #7a45c9; --unfinished: #1c74a8;
  --owner: #8f9bc4; --bot: #4353d9; --expired: #e8b04b; --added: #e0f5e7; --removed: #fde7e9;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #12131c; --card: #1b1d2a; --ink: #e8e9f2; --muted: #a0a5bb; --line: #30334a; --link: #a3afff;
    --made: #55cf92; --quiet: #8f95ab; --held: #eeb254; --failed: #ff8590; --waiting: #c3a0ff; --unfinished: #67bdf0;
    --owner: #566088; --bot: #8b98ff; --expired: #c99538; --added: #16352a; --removed: #43212a;
  }
}
* { box-sizing: border-box; }
body {
  margin: 0 auto; max-width: 66rem; padding: clamp(1rem, 4vw, 2.25rem); background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, -apple-system, "Segoe UI", sans-serif; overflow-wrap: anywhere;
}
body, main, .columns { display: grid; gap: 1rem; grid-template-columns: minmax(0, 1fr); }
@media (min-width: 46rem) { .columns { grid-template-columns: repeat(auto-fit, minmax(20rem, 1fr)); } }
.made { --tone: var(--made); } .quiet { --tone: var(--quiet); } .held { --tone: var(--held); }
.failed { --tone: var(--failed); } .waiting { --tone: var(--waiting); } .unfinished { --tone: var(--unfinished); }
header { border-left: 5px solid var(--tone); padding-left: 1rem; margin-bottom: .5rem; }
h1 { font-size: clamp(1.3rem, 3.6vw, 1.8rem); line-height: 1.25; margin: 0 0 .3rem; text-wrap: balance; }
h2 { font-size: 1rem; margin: 0 0 .5rem; color: var(--tone, var(--ink)); }
h3, h4 { font-size: .95rem; margin: 1rem 0 .25rem; }
p { margin: .25rem 0; white-space: pre-line; }
.muted, th, figcaption { color: var(--muted); }
a { color: var(--link); text-underline-offset: .15em; }
b { color: var(--tone); font-weight: 600; }
main > section, main > details, .columns > * {
  margin: 0; padding: 1rem 1.15rem; background: var(--card); border: 1px solid var(--line); border-radius: 10px;
}
section details { margin: .5rem 0; }
summary { cursor: pointer; }
strong { font-weight: 600; }
ul { margin: 0; padding-left: 1.15rem; }
li + li { margin-top: .4rem; }
li::marker { color: var(--tone, var(--muted)); }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th { font-size: .8rem; font-weight: 500; text-align: left; }
th, td { padding: .35rem 1rem .35rem 0; vertical-align: top; }
td { border-top: 1px solid var(--line); }
@media (min-width: 62rem) { th, td.short { white-space: nowrap; } }
@media (max-width: 62rem) {
  thead, td:empty { display: none; }
  tr { display: flex; flex-wrap: wrap; column-gap: .75rem; padding: .45rem 0; border-top: 1px solid var(--line); }
  td { padding: 0; border: 0; }
  td:nth-child(4) { flex-basis: 100%; }
  td:nth-child(n + 5) { color: var(--muted); font-size: .85rem; }
}
pre {
  margin: .5rem 0 0; padding: .5rem 0; overflow-x: auto; border: 1px solid var(--line); border-radius: 6px;
  font: 12.5px/1.5 ui-monospace, Menlo, Consolas, monospace;
}
code { display: block; width: max-content; min-width: 100%; font: inherit; }
code > * { display: block; padding: 0 .75rem; text-decoration: none; }
ins { background: var(--added); }
del { background: var(--removed); }
figure h2 { margin-bottom: 0; }
figcaption { font-size: .85rem; }
figcaption span { margin-right: .9rem; white-space: nowrap; }
figcaption i { display: inline-block; width: .7em; height: .7em; margin-right: .35em; border-radius: 2px; }
svg { display: block; width: 100%; height: auto; max-height: 15rem; margin-top: .5rem; }
`;
