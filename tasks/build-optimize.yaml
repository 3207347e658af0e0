id: build-optimize
name: Faster build
summary: Make the build faster, with before and after times.
category: pr
output_mode: pr
cost_tier: high
cooldown_hours: 168
proof: faster
applies:
  files:
    - "{Makefile,Makefile.am,CMakeLists.txt,meson.build,Cargo.toml,pom.xml,build.gradle,build.gradle.kts,go.mod,turbo.json}"
    - "**/{tsconfig.json,{webpack,vite,rollup,next,tsup,babel}.config.*}"
instructions: |
  Time the build that developers really wait for, several times over, and decide whether you are improving the clean
  build or the rebuild after one edit. Under about five seconds there is nothing worth a reviewer's attention.

  Ask the tool where the time goes before you guess: `tsc --extendedDiagnostics`, `cargo build --timings`, `make
  --debug=b`, Gradle's `--profile`, the bundler's statistics. The usual causes are work done twice, such as type
  checking in both compiler and bundler; globs that sweep in output or fixtures; a target that is always out of date;
  a generator that rewrites unchanged files and so invalidates everything after it; independent steps run in sequence.

  Remove one cause with the tools already installed. Going faster by doing less checking is cheating, so type checks,
  warnings, tests and release optimisation all stay. Compare the artefacts before and after, by checksum where the
  build is reproducible. If you add caching or incrementality, edit a source file and show that the output still
  follows.

  Name one command that builds from the same starting state each time; a cold run set against a warm one measures
  nothing. It will be timed on both trees. Report the spread as well as the median, and the profile line that led you
  there. A gain within the spread is noise, and you should then withdraw the change.
