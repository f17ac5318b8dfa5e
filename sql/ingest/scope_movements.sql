-- Movements are compared from a little before the earliest of the files that changed.
-- An id that comes round again after longer than `id_reach` belongs to another movement.
set variable id_reach = interval 60 day;

set variable compare_from = (
    select min(start_time_utc) - getvariable('id_reach') from raw.movements
    where file_id >= getvariable('first_changed_file')
);
