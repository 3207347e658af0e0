id: dependency-risk
name: Dependency risk
summary: Vulnerable, abandoned or unpinned dependencies.
category: analysis
output_mode: issue
cost_tier: medium
cooldown_hours: 72
sensitive: true
probe:
  kind: files
  files:
    - "**/{package.json,pyproject.toml,setup.py,requirements*.txt,Pipfile,Cargo.toml,go.mod,pom.xml,build.gradle*}"
    - "**/{Gemfile,*.gemspec,composer.json,mix.exs,pubspec.yaml,Package.swift,*.csproj,Dockerfile}"
instructions: |
  Assess what this project trusts other people's code to do. Use the resolved versions from the lockfile or the
  installed tree, and separate what ships to production from what only runs on a developer's machine.

  Much can be established on the spot: an application with no lockfile, or one that disagrees with its manifest; a
  dependency on a git branch or a plain HTTP address; an extra package index that could shadow a private name;
  deprecation notices recorded in the lockfile or in a package's own README; install scripts; a base image on
  `latest`; a copied-in library that no update tool will ever see; a package imported but only present by way of
  another.

  No advisory database is within reach. Mention a known vulnerability only if you are sure of the affected range and
  can find the flawed code in the installed copy, then show the call by which this project reaches it. Say that it
  comes from memory and give the audit command that would confirm it. Never compose an advisory number, and never
  present silence as a clean bill of health.

  Version ranges in a library are correct practice, and a small package with no recent release may simply be finished.
  Order findings by exposure to untrusted input. Quote the manifest line, give the chain that pulls the package in,
  and name the least disruptive way out. Mere age is not worth reporting.
