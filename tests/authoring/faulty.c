/* The exponential distribution, with the one mistake that FAULT names. */
#include <math.h>

#include <nestim/abi/nestim.h>

enum { NONE, DENSITY, SLOPE, TAIL, QUANTILE, LAST_ROW, CLOSED_FORM, SLOPE_IN_X };

static double error(int fault) { return fault == FAULT ? 0.001 : 0; }

static nestim_status rows(void* context, uint32_t function, const nestim_block* block,
                          uint32_t order, double* columns) {
  (void)context;
  (void)order;
  double* slope = columns + NESTIM_BLOCK_ROWS;
  double* curvature = slope + NESTIM_BLOCK_ROWS;
  for (size_t i = 0; i < block->rows; ++i) {
    const double scale = block->parameters[0][block->varying ? i : 0];
    const double z = block->x[i] / scale * (function == NESTIM_LOG_PDF ? 1 : 1 + error(TAIL));
    double first = z; /* the derivatives in log(scale) */
    double second = -z;
    columns[i] = -z;
    if (function == NESTIM_LOG_PDF) {
      columns[i] += error(DENSITY) - log(scale);
      first += error(SLOPE) - 1;
    } else if (function == NESTIM_LOG_CDF) {
      columns[i] = log(-expm1(-z));
      first = -z / expm1(z);
      second = -first * (1 - z + first);
    }
    slope[i] = first / scale;
    curvature[i] = (second - first) / (scale * scale);
  }
  if (block->rows == 77) columns[76] += error(LAST_ROW);
  return NESTIM_OK;
}

static nestim_status log_pdf_in_x(void* context, const nestim_block* block, double* columns) {
  rows(context, NESTIM_LOG_PDF, block, 0, columns);
  double* slope = columns + NESTIM_BLOCK_ROWS;
  double* curvature = slope + NESTIM_BLOCK_ROWS;
  for (size_t i = 0; i < block->rows; ++i) {
    slope[i] = error(SLOPE_IN_X) - 1 / block->parameters[0][block->varying ? i : 0];
    curvature[i] = 0;
  }
  return NESTIM_OK;
}

static nestim_status quantile(void* context, const nestim_block* block, double* x) {
  (void)context;
  for (size_t i = 0; i < block->rows; ++i)
    x[i] = error(QUANTILE) - block->parameters[0][block->varying ? i : 0] * log1p(-block->x[i]);
  return NESTIM_OK;
}

static nestim_status conditional(void* context, uint32_t index, const nestim_block* exact,
                                 const nestim_block* censored, double* parameters) {
  (void)context;
  if (censored != NULL && censored->rows > 0) return NESTIM_UNSUPPORTED;
  double sum = 0;
  double units = 0;
  for (size_t i = 0; i < exact->rows; ++i) {
    const double weight = exact->weights ? exact->weights[i] : 1;
    sum += weight * exact->x[i];
    units += weight;
  }
  parameters[index] = sum / units + error(CLOSED_FORM);
  return NESTIM_OK;
}

static const nestim_parameter parameters[] = {{"scale", NESTIM_SCALE, 0, INFINITY}};

static const nestim_distribution family = {.size = sizeof(nestim_distribution),
                                           .flags = NESTIM_HAS_CDF,
                                           .parameter_count = 1,
                                           .parameter_size = sizeof(nestim_parameter),
                                           .parameters = parameters,
                                           .ends = {{.kind = NESTIM_END_CONSTANT, .value = 0}},
                                           .rows = rows,
                                           .log_pdf_in_x = log_pdf_in_x,
                                           .quantile = quantile,
                                           .conditional = conditional,
                                           .conditional_mask = 1};

const nestim_plugin nestim_entry = {.abi_version = NESTIM_ABI_VERSION,
                                    .size = sizeof(nestim_plugin),
                                    .kind = NESTIM_KIND_DISTRIBUTION,
                                    .name = "faulty",
                                    .summary = "",
                                    .functions = &family};
