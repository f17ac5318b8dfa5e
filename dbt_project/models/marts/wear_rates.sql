select
    fits.belt_id,
    belts.conveyor_id,
    belts.install_date,
    if(fits.position_mm is null, 'mean', 'max') as statistic,
    fits.basis,
    fits.rate,
    fits.unit,
    fits.r2,
    fits.std_err,
    fits.position_mm,
    fits.n_tests
from {{ ref('int_fits') }} as fits
inner join {{ ref('int_belts') }} as belts using (belt_id)
-- Readings in tenths of a millimetre often tie. The lower position wins, not a rounding error.
qualify
    row_number() over (
        partition by fits.belt_id, statistic, fits.basis
        order by round(fits.rate, 11) desc, fits.position_mm asc
    ) = 1
order by fits.belt_id, statistic, fits.basis
