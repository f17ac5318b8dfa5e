beltwise:
  target: site
  outputs:
    site:
      type: duckdb
      path: "{{ env_var('BELTWISE_MARTS') }}"
      # DuckDB spreads each query over the cores itself.
      threads: 1
      attach:
        - path: "{{ env_var('BELTWISE_STORE') }}"
          alias: store
          read_only: true
      config_options:
        autoinstall_known_extensions: false
