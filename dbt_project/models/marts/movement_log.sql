select
    min(date) as first_date,
    max(date) as last_date
from {{ ref('int_log_days') }}
having count(*) > 0
