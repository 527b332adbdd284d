# Draws the library's pictures, which are those of the program's reports.

plot.nestim <- function(x, which = NULL, ask = grDevices::dev.interactive(TRUE), ...) {
  draw_pictures(pictures_of(x), which, ask)
}

plot.nestim_study <- plot.nestim

pictures_of <- function(x) {
  if (inherits(x, "nestim")) checked(.Call(C_pictures, x)) else x$pictures
}

draw_pictures <- function(pictures, which, ask) {
  if (length(pictures) == 0) refuse("", "there is nothing to draw", "print() says why.")
  if (!is.null(which)) {
    known <- if (is.character(which)) names(pictures) else seq_along(pictures)
    for (name in setdiff(which, known)) {
      refuse(argument("which"), sprintf("there is no figure '%s'", name), sprintf(
        "There are %d, of the kinds %s.", length(pictures), toString(unique(names(pictures)))
      ))
    }
    pictures <- pictures[known %in% which]
  }
  if (isTRUE(ask) && length(pictures) > 1) {
    asked <- grDevices::devAskNewPage(TRUE)
    on.exit(grDevices::devAskNewPage(asked))
  }
  for (picture in pictures) draw_picture(picture)
  invisible(vapply(pictures, `[[`, "", "caption"))
}

panel_grid <- function(picture) {
  columns <- min(picture$columns, length(picture$panels))
  c(columns, ceiling(length(picture$panels) / columns))
}

# In inches, as the report has it.
natural_size <- function(picture) panel_grid(picture) * picture$panel_size / 96

draw_picture <- function(picture) {
  grDevices::dev.hold()
  on.exit(grDevices::dev.flush())
  old <- graphics::par(c("mfrow", "cex", "mar", "oma", "mgp", "tcl", "las"))
  on.exit(graphics::par(old), add = TRUE)
  if (names(grDevices::dev.cur()) %in% c("pdf", "postscript")) {
    picture <- rapply(picture, in_latin1, "character", how = "replace")
  }
  grid <- panel_grid(picture)
  device <- graphics::par("din")
  graphics::par(mfrow = rev(grid))
  graphics::par(cex = 0.85 * min(1, device / natural_size(picture) * 1.15), mgp = c(2, 0.5, 0),
                tcl = -0.25, las = 1)

  entries <- legend_entries(picture)
  widest <- max(0, graphics::strwidth(names(entries), "inches")) + 3 * graphics::par("csi")
  across <- max(1, min(length(entries), floor(device[1] / widest)))
  heading <- picture$heading[!picture$heading %in% c("", "Plots")]
  above <- ceiling(length(entries) / across) + 1.5 * length(heading) + 0.7
  # A row of small panels would otherwise be stretched over the whole page.
  tallest <- 1.5 * device[1] * natural_size(picture)[2] / natural_size(picture)[1]
  spare <- max(0, (device[2] - tallest) / graphics::par("csi") - above)
  graphics::par(oma = c(spare, 0, above, 0))
  for (panel in picture$panels) draw_panel(panel)
  draw_top(heading, entries, across)
}

# All that the fonts of pdf() have.
in_latin1 <- function(text) {
  raised <- "\u207b\u2070\u00b9\u00b2\u00b3\u2074\u2075\u2076\u2077\u2078\u2079"
  text <- gsub(sprintf("(?<=10)([%s]+)", raised), "^\\1", text, perl = TRUE)
  text <- gsub("[\u207b\u2212]", "-", chartr(substring(raised, 2), "0123456789", text))
  iconv(text, "UTF-8", "latin1//TRANSLIT", sub = "?")
}

# The layers that share each label.
legend_entries <- function(picture) {
  layers <- unlist(lapply(picture$panels, `[[`, "layers"), recursive = FALSE)
  labels <- vapply(layers, `[[`, "", "label")
  split(layers[nzchar(labels)], factor(labels[nzchar(labels)], setdiff(labels, "")))
}

draw_top <- function(heading, entries, across) {
  x <- graphics::grconvertX(0.5, "ndc")
  top <- graphics::par("din")[2] - 1.5 * length(heading) * graphics::par("csi")
  y <- graphics::grconvertY(top, "inches")
  if (length(heading) > 0) graphics::text(x, y, heading, adj = c(0.5, -0.3), font = 2, xpd = NA)
  if (length(entries) == 0) return()
  # Of each entry's first layer of that kind.
  look <- function(kind, property, absent = NA) {
    unlist(lapply(entries, function(layers) {
      layer <- Find(function(layer) layer_kinds[layer$kind] %in% kind, layers)
      if (is.null(layer)) absent else property(layer)
    }), use.names = FALSE)
  }
  # One legend cannot colour areas, lines and symbols apart, so three are laid together.
  key <- function(kind, lty = 0, pch = NA, ink = "transparent", ...) {
    graphics::legend(x, y, paste0(names(entries), "  "), xjust = 0.5, ncol = across, bty = "n",
                     xpd = NA, lty = lty, lwd = 1.5, pch = pch, col = look(kind, colour_of),
                     text.col = ink, ...)
  }
  key("polygon", pch = 15, pt.cex = 2.2)
  key("line", lty = look("line", function(layer) layer$dashes, 0))
  key("points", pch = look("points", symbol_of), ink = "black")
}

draw_panel <- function(panel) {
  has_map <- length(panel$map$heights) > 0
  widest <- max(0, graphics::strwidth(panel$y$labels, "inches")) / graphics::par("csi")
  widest <- min(widest, 0.4 * graphics::par("fin")[1] / graphics::par("csi"))
  graphics::par(mar = c(3.2, widest + 2.2, if (nzchar(panel$title) || has_map) 1.7 else 0.6, 1))
  graphics::plot.new()
  graphics::plot.window(panel$x$limits, panel$y$limits, xaxs = "i", yaxs = "i", log = paste(
    c("x", "y")[c(panel$x$is_logarithmic, panel$y$is_logarithmic)], collapse = ""
  ))
  graphics::abline(v = panel$x$ticks, h = panel$y$ticks, col = "#ececec")
  if (has_map) draw_map(panel$map)
  for (layer in panel$layers) draw_layer(layer)
  graphics::box(bty = "l", col = "#444444")
  for (side in 1:2) {
    axis <- panel[[c("x", "y")[side]]]
    if (length(axis$ticks) > 0) {
      graphics::axis(side, axis$ticks, axis$labels, lwd = 0, lwd.ticks = 1, col = "#444444")
    }
  }
  graphics::title(xlab = panel$x$title)
  graphics::title(ylab = panel$y$title, line = widest + 1)
  title <- c(panel$title, panel$map$title)
  graphics::title(paste(title[nzchar(title)], collapse = ": "), font.main = 1, cex.main = 1)
}

draw_map <- function(map) {
  heights <- matrix(map$heights, length(map$x))
  order_x <- order(map$x)
  order_y <- order(map$y)
  heights <- heights[order_x, order_y]
  breaks <- c(-Inf, map$contours[-c(1, length(map$contours))], Inf)
  graphics::rect(min(map$x), min(map$y), max(map$x), max(map$y), col = "#bebebe", border = NA)
  graphics::.filled.contour(map$x[order_x], map$y[order_y], heights,
                            pmin(pmax(breaks, -1), 2 * max(map$contours)),
                            grDevices::hcl.colors(length(breaks) - 1, rev = TRUE))
  graphics::contour(map$x[order_x], map$y[order_y], heights, levels = breaks[is.finite(breaks)],
                    labels = signif(breaks[is.finite(breaks)], 3), add = TRUE, col = "#222222",
                    lwd = 0.4, labcex = 0.8 * graphics::par("cex"))
}

layer_kinds <- c("line", "points", "polygon")

colour_of <- function(layer) grDevices::adjustcolor(layer$colour, layer$opacity)

# A circle, a square, a diamond, two triangles and a cross.
symbol_of <- function(layer) {
  (if (layer$is_open) c(1, 0, 5, 2, 6, 4) else c(16, 15, 18, 17, 25, 4))[layer$symbol]
}

draw_layer <- function(layer) {
  colour <- colour_of(layer)
  sizes <- if (length(layer$sizes) > 0) layer$sizes else 1
  switch(layer_kinds[layer$kind],
    line = graphics::lines(layer$x, layer$y, col = colour, lwd = 1.7 * layer$weight,
                           lty = layer$dashes),
    points = graphics::points(layer$x, layer$y, col = colour, bg = colour, pch = symbol_of(layer),
                              cex = layer$weight * sizes),
    polygon = graphics::polygon(layer$x, layer$y, col = colour, lwd = 0.6,
                                border = if (layer$has_outline) "#a0a0a0" else NA)
  )
}
