import com.sun.jdi.*;
import com.sun.jdi.connect.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.util.*;

/** Debug PORT: a debugging session with Mistaken, which waits on that port of this machine. */
public class Debug {
    static VirtualMachine attach(String port) throws Exception {
        for (AttachingConnector connector :
            Bootstrap.virtualMachineManager().attachingConnectors()) {
            if (connector.name().equals("com.sun.jdi.SocketAttach")) {
                Map<String, Connector.Argument> arguments = connector.defaultArguments();
                arguments.get("hostname").setValue("127.0.0.1");
                arguments.get("port").setValue(port);
                return connector.attach(arguments);
            }
        }
        throw new IllegalStateException("no connector for sockets");
    }

    static void inspect(VirtualMachine vm, ThreadReference thread) throws Exception {
        StackFrame frame = thread.frame(0);
        Value round = frame.getValue(frame.visibleVariableByName("round"));
        frame.getValues(frame.visibleVariables());
        ClassType type = (ClassType) frame.location().declaringType();
        type.getValues(type.fields());
        type.constantPool();
        frame.location().method().bytecodes();
        for (ThreadReference each : vm.allThreads()) {
            each.frames();
            each.ownedMonitorsAndFrames();
            each.threadGroup().name();
        }
        vm.instanceCounts(vm.classesByName("java.lang.String"));
        Value square =
            type.invokeMethod(thread, type.methodsByName("square").get(0), Arrays.asList(round), 0);
        System.out.println("round " + round + " squared is " + square);
    }

    public static void main(String[] args) throws Exception {
        VirtualMachine vm = attach(args[0]);
        EventRequestManager requests = vm.eventRequestManager();
        ClassPrepareRequest prepare = requests.createClassPrepareRequest();
        prepare.addClassFilter("Mistaken");
        prepare.enable();
        requests.createThreadStartRequest().enable();
        requests.createClassUnloadRequest().enable();
        Map<String, Integer> seen = new TreeMap<>();
        for (boolean isOver = false; !isOver;) {
            EventSet events = vm.eventQueue().remove();
            for (Event event : events) {
                seen.merge(event.getClass().getInterfaces()[0].getSimpleName(), 1, Integer::sum);
                isOver |= event instanceof VMDisconnectEvent;
                if (event instanceof ClassPrepareEvent) {
                    ReferenceType type = ((ClassPrepareEvent) event).referenceType();
                    requests.createBreakpointRequest(type.methodsByName("work").get(0).location())
                        .enable();
                    requests.createModificationWatchpointRequest(type.fieldByName("total"))
                        .enable();
                    ExceptionRequest exceptions = requests.createExceptionRequest(null, true, true);
                    exceptions.addClassFilter(type);
                    exceptions.enable();
                } else if (event instanceof BreakpointEvent) {
                    ThreadReference thread = ((BreakpointEvent) event).thread();
                    inspect(vm, thread);
                    StepRequest step = requests.createStepRequest(
                        thread, StepRequest.STEP_LINE, StepRequest.STEP_OVER);
                    step.enable();
                } else if (event instanceof StepEvent) {
                    requests.deleteEventRequest(event.request());
                }
            }
            try {
                events.resume();
            } catch (VMDisconnectedException expected) {
                isOver = true;
            }
        }
        System.out.println(seen);
    }
}
