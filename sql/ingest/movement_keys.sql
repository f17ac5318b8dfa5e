select
    rowid as row_id,
    hash(start_time_utc, equipment_ids) as start_key,
    hash(end_time_utc, tonnes) as end_key,
    if(movement_id is null, hash(rowid), hash(upper(movement_id))) as id_key
from raw.movements
where superseded is null and start_time_utc >= getvariable('compare_from');
