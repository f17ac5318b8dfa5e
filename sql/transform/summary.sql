select
    (select count(*) from marts.conveyors) as n_conveyors,
    (select count(*) from marts.belts) as n_belts,
    (select count(distinct wear_rates.belt_id) from marts.wear_rates) as n_rated,
    (
        select coalesce(sum(excluded.rows_misread), 0)
        from marts.work.excluded_rows as excluded
        inner join raw.table_file_accounts as files using (file_id)
        where files.in_inbox
    ) as rows_misread;
