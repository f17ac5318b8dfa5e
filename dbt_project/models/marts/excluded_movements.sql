select
    movements.movement_id,
    movements.start_time,
    movements.end_time,
    movements.tonnes,
    if(isfinite(movements.rate_t_h), movements.rate_t_h, null) as rate_t_h,
    movements.equipment_ids,
    movements.product,
    movements.excluded_reason,
    files.path as source_file,
    movements.source_sheet,
    movements.source_line
from {{ ref('stg_movements') }} as movements
inner join {{ source('raw', 'loaded_files') }} as files using (file_id)
where movements.excluded_reason != 'after_as_of'
