name: beltwise
profile: beltwise

flags:
  send_anonymous_usage_stats: false
  require_generic_test_arguments_property: true

# Only the schema `main` is published.
models:
  beltwise:
    +materialized: fresh_table
    +schema: work
    marts:
      +schema: main
