# Run by GTKWave once it has loaded the view $VIEW. What it shows is held to the text of $TRUTH, a VCD of
# the same run, and its marker to $MARKER, in ns. The window must hold that, or else $SUBJECT if it is set.
# It prints one line, VIEW OK or VIEW BAD.

proc demand {what shown wanted} {
    if {$shown ne $wanted} { error "$what is $shown, not $wanted" }
}

proc lines {path} { split [read [open $path]] "\n" }

# The view's rows, top to bottom: a signal's name, its flags and whether it is folded away, or nothing for a title.
proc rows {view} {
    set rows {}
    set folded 0
    foreach line [lines $view] {
        if {[regexp {^@(.*)} $line -> flags]} {
            if {$flags in {c00200 1401200}} { set folded [expr {$flags eq "c00200"}] }
        } elseif {[regexp {^(?:\+\{.*\} )?(multiplus\..*)$} $line -> name]} {
            lappend rows [list $name $flags $folded]
        } elseif {[string match -* $line]} {
            lappend rows {}
        }
    }
    return $rows
}

# The code and width of each of a VCD's signals, by name.
proc declared {header} {
    set scopes {}
    foreach line [split $header "\n"] {
        set words [split $line]
        switch -- [lindex $words 0] {
            $scope { lappend scopes [lindex $words 2] }
            $upscope { set scopes [lrange $scopes 0 end-1] }
            $var {
                set name [join [lrange $words 4 end-1] ""]
                dict set signals [join $scopes .].$name [list [lindex $words 3] [lindex $words 2]]
            }
        }
    }
    return $signals
}

# The last value that a VCD's `text` gives a code before the place `end`.
proc value_before {text end code is_scalar} {
    set ends [expr {$is_scalar ? [list "\n0$code\n" "\n1$code\n"] : [list " $code\n"]}]
    set place [tcl::mathfunc::max {*}[lmap line_end $ends { string last $line_end $text $end }]]
    if {$is_scalar} { return [string index $text $place+1] }
    string range $text [string last "\n" $text $place]+2 $place-1
}

# A value from a VCD as a row with these flags should show it. A state is its name, whatever the file holds.
proc spelt {value width flags} {
    switch $flags {
        22 { format %0*llX [expr {($width + 3) / 4}] [expr 0b$value] }
        24 { expr 0b$value }
        28 { format %0*llb $width [expr 0b$value] }
        default { set value }
    }
}

proc check_times {first last marker} {
    demand "the time offset" [gtkwave::getTimeZero] 0
    demand "the unit" [gtkwave::getTimeDimension] n
    demand "the first time" [gtkwave::getMinTime] $first
    # A load that stops early, as it does at a malformed value, ends before the file does.
    demand "the last time" [gtkwave::getMaxTime] $last
    demand "the marker" [gtkwave::getMarker] $marker
    set window [list [gtkwave::getWindowStartTime] [gtkwave::getWindowEndTime]]
    set subject [expr {[info exists ::env(SUBJECT)] ? $::env(SUBJECT) : $marker}]
    if {$subject >= 0 && ($subject < [lindex $window 0] || $subject > [lindex $window 1])} {
        error "the window, $window, leaves out $subject"
    }
}

# Both ends of a span of time, and some clock edges between.
proc spread {from to} {
    lmap part {0 1 2 3 4 5 6 7} { expr {($from + ($to - $from) * $part / 7) / 20 * 20} }
}

proc check_values {rows text times} {
    set signals [declared [string range $text 0 [string first {$enddefinitions} $text]]]
    set checked 0
    foreach time $times {
        gtkwave::setMarker $time
        set place [string first "\n#$time\n" $text]
        if {$place < 0} { error "the VCD has no time $time" }
        if {![regexp -indices -start [incr place] {\n#\d} $text next]} { set next [string length $text] }
        set index -1
        foreach row $rows {
            incr index
            lassign $row name flags folded
            if {$row eq {} || $folded} continue
            # In a VCD a state or a row is a string, which has no range.
            set is_state [expr {$flags in {20 2024 820}}]
            lassign [dict get $signals [expr {$is_state ? [lindex [split $name {[}] 0] : $name}]] code width
            set value [value_before $text [lindex $next 0] $code [expr {$width == 1 && !$is_state}]]
            demand "$name at $time ns" [gtkwave::getTraceValueAtMarkerFromIndex $index] [spelt $value $width $flags]
            incr checked
        }
    }
    if {$checked < 20} { error "only $checked values were checked" }
    return $checked
}

proc check {view truth marker} {
    set rows [rows $view]
    for {set fac 0} {$fac < [gtkwave::getNumFacs]} {incr fac} { set known([gtkwave::getFacName $fac]) 1 }
    foreach row $rows {
        if {$row ne {} && ![info exists known([lindex $row 0])]} { error "no signal [lindex $row 0]" }
    }
    demand "the number of rows" [gtkwave::getTotalNumTraces] [llength $rows]
    set text [read [open $truth]]
    regexp {\n#(\d+)\n} [string range $text [string first {$enddefinitions} $text] end] -> first
    regexp {\d+} [string range $text [string last "\n#" $text] end] last
    check_times $first $last $marker
    set window [spread [expr {max([gtkwave::getWindowStartTime], $first)}] [expr {min([gtkwave::getWindowEndTime], $last)}]]
    set times [lsort -unique -integer [concat $window [spread $first $last] [expr {max($marker, $first)}]]]
    return "[check_values $rows $text $times] values, from $first to $last ns"
}

set failed [catch {check $env(VIEW) $env(TRUTH) $env(MARKER)} result]
puts "VIEW [expr {$failed ? "BAD" : "OK"}] $env(VIEW): $result"
flush stdout
gtkwave::/File/Quit
