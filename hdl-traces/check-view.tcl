# Run by GTKWave once it has loaded the view named by $VIEW. It prints one line, VIEW OK or VIEW BAD.
proc check {view} {
    for {set fac 0} {$fac < [gtkwave::getNumFacs]} {incr fac} {
        set known([gtkwave::getFacName $fac]) 1
    }
    set rows 0
    set signals 0
    foreach line [split [read [open $view]] "\n"] {
        if {[regexp {^(?:\+\{.*\} )?(multiplus\..*)$} $line -> name]} {
            if {![info exists known($name)]} { error "no signal $name" }
            incr signals
            incr rows
        } elseif {[string match -* $line]} {
            incr rows
        } elseif {[regexp {^\^\d+ (.*)$} $line -> filter] && ![file readable $filter]} {
            error "no filter $filter"
        }
    }
    if {$signals < 2 || $rows != [gtkwave::getTotalNumTraces]} {
        error "[gtkwave::getTotalNumTraces] rows are shown, of $rows"
    }
    # A load that stops early, as it does at a malformed value, ends before the file does.
    set dump [gtkwave::getDumpFileName]
    set end [gtkwave::getMaxTime]
    if {[string match *.vcd $dump] && "#$end" ne [lindex [exec tail -n 2 $dump] 0] || $end <= 0} {
        error "the load ends at $end"
    }
    return "$signals signals, to $end ns"
}

set failed [catch {check $env(VIEW)} result]
puts "VIEW [expr {$failed ? "BAD" : "OK"}] $env(VIEW): $result"
flush stdout
gtkwave::/File/Quit
