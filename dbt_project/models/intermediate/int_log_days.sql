select
    date,
    max(end_time) as last_end_time
from {{ ref('stg_movements') }}
where excluded_reason is null
group by date
