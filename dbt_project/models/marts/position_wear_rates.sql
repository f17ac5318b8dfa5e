select
    fits.belt_id,
    belts.conveyor_id,
    belts.install_date,
    fits.position_mm,
    fits.basis,
    fits.rate,
    fits.unit,
    fits.r2,
    fits.std_err,
    fits.n_tests
from {{ ref('int_fits') }} as fits
inner join {{ ref('int_belts') }} as belts using (belt_id)
where fits.position_mm is not null
order by fits.belt_id, fits.basis, fits.position_mm
