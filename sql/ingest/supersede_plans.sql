-- A plan saved over is replaced whole. Where plans of different names overlap, dbt gives each
-- day to the newer.
update raw.plans
set superseded = case
    when file_id in (
        select overwrites.old_file_id
        from raw.overwrites
        semi join raw.plans as newer on overwrites.new_file_id = newer.file_id
    ) then 'replaced'
end;
